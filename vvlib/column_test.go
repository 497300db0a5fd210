package vvlib_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

func read(t *testing.T, text string) *table.Table {
	t.Helper()
	return vvtest.Must(table.Read(strings.NewReader(text), "in.csv"))(t)
}

// sales gain 3 in the north, 2 at weekends, 2 for each unit of size and 4 where the rating is missing.
func sales(t *testing.T, dateLayout string) *table.Table {
	t.Helper()
	rng, text := random.Stream(1, "sales"), "order_id,code,shop,day,size,rating,same,y\n"
	for i := range 500 {
		day := time.Date(2025, 1, 1+i/4, 0, 0, 0, 0, time.UTC)
		shop, size, rating := rng.IntN(3), rng.NormFloat64(), fmt.Sprint(rng.IntN(5))
		y := 2*size + 0.2*rng.NormFloat64() + []float64{3, 0, 0}[shop] + []float64{2, 0, 0, 0, 0, 0, 2}[day.Weekday()]
		if i%5 == 0 {
			rating, y = []string{"", "NA", "?"}[i%3], y+4
		}
		name := []string{"North", "South", "East"}[shop]
		text += fmt.Sprintf("%d,K%d,%s,%q,%.3f,%s,1,%.3f\n", i, i, name, day.Format(dateLayout), size, rating, y)
	}
	return read(t, text+"500,K,East,,1,1,1,\n")
}

func TestColumnsOfEveryKind(t *testing.T) {
	options := short()
	options.Steps = 600
	model := vvtest.Must(vvlib.Fit(t.Context(), sales(t, time.DateOnly), options))(t)
	const readings = "[{order_id left out, as an identifier} {code left out, as text that hardly repeats} " +
		"{shop 3 categories} {day dates} {size numbers} {rating numbers, 100 missing} {same numbers, all the same}]"
	if got := fmt.Sprint(model.Readings()); got != readings || model.Training().Unlabelled != 1 {
		t.Errorf("read as %s; %s", got, model.Training())
	}

	const header = "same,rating,size,day,SHOP\n"
	fresh := read(t, header+"1,2,0,2025-03-05,south\n1,2,0,2025-03-05,NORTH\n1,2,0,8 Mar 2025,East\n"+
		"1,,0,2025-03-05,East\n1,2,?,2025-03-05,East\n1,2,0,2025-03-05,West\n9,2,0,2025-03-05,South\n")
	reloaded := vvtest.Must(vvlib.Load(bytes.NewReader(saved(t, model))))(t)
	p := vvtest.Must(reloaded.Predict(fresh))(t)
	for row, want := range []float64{0, 3, 2, 4} {
		vvtest.Near(t, fmt.Sprint("mean of row ", row), p[row][0].Mean(), want, 0.4)
	}
	vvtest.Near(t, "std without a size", math.Sqrt(p[4][0].Variance()), 2, 0.4)
	if lower, upper := predictive.Interval(p[5][0], 0.9); lower > 0 || upper < 3 || !reflect.DeepEqual(p[6], p[0]) {
		t.Errorf("a new shop gets %g to %g, and a changed constant %v", lower, upper, p[6])
	}

	var out strings.Builder
	var notes []string
	const surprising = header + "9,2,,2025-03-05,West\n1,2,0,2025-03-05,Far\n"
	rows := vvtest.Must(table.Options{}.NewReader(strings.NewReader(surprising), "new.csv"))(t)
	output := vvlib.Output{Surprised: func(s vvlib.Surprise) { notes = append(notes, s.String()) }}
	vvtest.OK(t, model.WritePredictions(t.Context(), &out, rows, output))
	for i, want := range []string{
		`row 2, column "shop": a category that training did not have, or had too seldom to keep (2 such`,
		`"size": a missing cell`,
		`"same": a new value`,
	} {
		if len(notes) != 3 || !strings.Contains(notes[i], want) {
			t.Fatalf("the notes are %q", notes)
		}
	}
	if !strings.HasPrefix(out.String(), "y_mean,y_std,y_lower,y_upper,y_noise_std,y_model_std\n") {
		t.Error(out.String())
	}
}

func TestEverySpellingOfDatesGivesTheSameModel(t *testing.T) {
	predict := func(layout string) [][]predictive.Distribution {
		data := sales(t, layout)
		return vvtest.Must(vvtest.Must(vvlib.Fit(t.Context(), data, brief("y")))(t).Predict(data.Subset([]int{5})))(t)
	}
	want := predict(time.DateOnly)
	for _, layout := range []string{"02/01/2006", "1/2/06", "Jan 2, 2006", "02.01.2006 15:04", time.RFC3339} {
		if !reflect.DeepEqual(predict(layout), want) {
			t.Errorf("dates such as %s give another model", layout)
		}
	}
}
