package vvlib_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

// brief are options for tests that care for what goes in rather than how well it is learned.
func brief(targets ...string) vvlib.Options {
	return vvlib.Options{Targets: targets, Method: "normal", Steps: 30}
}

// csvOf has a header, if that is not empty, and 40 rows of format, which may use i and i².
func csvOf(t *testing.T, header, format string) *table.Table {
	t.Helper()
	text := header + "\n"
	for i := range 40 {
		values := strings.NewReplacer("{i}", fmt.Sprint(i), "{i²}", fmt.Sprint(i*i), "{odd}", fmt.Sprint(i%2))
		text += values.Replace(format) + "\n"
	}
	return vvtest.Must(table.Read(strings.NewReader(text), "in.csv"))(t)
}

func TestBadInputGetsAMessageThatNamesTheCause(t *testing.T) {
	good := csvOf(t, "x,y", "{i},{i²}")
	with := func(change func(*vvlib.Options)) vvlib.Options {
		o := brief("y")
		change(&o)
		return o
	}
	for name, c := range map[string]struct {
		table   *table.Table
		options vvlib.Options
		words   []string
	}{
		"missing column": {good, brief("z"), []string{"in.csv", `no column "z"`}},
		"no target":      {good, brief(), []string{"no target"}},
		"no inputs":      {good, brief("x", "y"), []string{"no column left"}},
		"text in target": {
			csvOf(t, "x,y\n1,2\n1,high", "{i},{i²}"), brief("y"),
			[]string{"in.csv, row 3", `column "y"`, `"high"`},
		},
		"text in numbers": {
			csvOf(t, "x,y\n12kg,2", "{i},{i²}"), brief("y"),
			[]string{"row 2", `column "x"`, `"12kg" is not a number`},
		},
		"either order": {
			csvOf(t, "x,y", "1{odd}/03/2025,{i²}"), brief("y"),
			[]string{`column "x"`, "day or the month first"},
		},
		"one group": {
			csvOf(t, "x,g,y", "{i},a,{i²}"), with(func(o *vvlib.Options) { o.Group = "g" }),
			[]string{`column "g"`, "same value"},
		},
		"two ways":        {good, with(func(o *vvlib.Options) { o.Time, o.HeldOut = "x", good }), []string{"choose one"}},
		"no rows":         {good.Subset(nil), brief("y"), []string{"0 rows", "at least 20"}},
		"constant target": {csvOf(t, "x,y", "{i},0.1"), brief("y"), []string{`column "y"`, "nothing to learn"}},
		"huge values":     {csvOf(t, "x,y", "{i},{i}e300"), brief("y"), []string{`column "y"`, "too large"}},
		"negative weight": {
			csvOf(t, "x,y,w", "{i},{i²},-{i}"), with(func(o *vvlib.Options) { o.Weight = "w" }),
			[]string{"row 3", "negative"},
		},
		"two roles": {
			good, with(func(o *vvlib.Options) { o.Weight = "Y" }),
			[]string{"as a target and again as the weight"},
		},
		"unknown method": {
			good, with(func(o *vvlib.Options) { o.Method = "vbem*" }),
			[]string{"unknown method", "vbem-star"},
		},
		"needless prior": {
			good, with(func(o *vvlib.Options) { o.Prior = prior.Kinds()[0].New(prior.Options{}) }),
			[]string{"no prior"},
		},
		"negative steps": {good, with(func(o *vvlib.Options) { o.Steps = -1 }), []string{"must be positive"}},
		"diverging loss": {
			good, with(func(o *vvlib.Options) { o.Rate = 1e12 }),
			[]string{"in.csv", "diverged", "learning rate"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := vvlib.Fit(t.Context(), c.table, c.options)
			vvtest.Fails(t, err, c.words...)
		})
	}
}

func TestFitStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := brief("y")
	options.Steps, options.Progress = 1e9, func(train.Progress) { cancel() }
	if _, err := vvlib.Fit(ctx, csvOf(t, "x,y", "{i},{i²}"), options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnotherSeedGivesAnotherModel(t *testing.T) {
	data, options := csvOf(t, "x,y", "{i},{i²}"), brief("y")
	first := vvtest.Must(vvlib.Fit(t.Context(), data, options))(t)
	options.Seed = 1
	if second := vvtest.Must(vvlib.Fit(t.Context(), data, options))(t); meanAt(t, first, 3) == meanAt(t, second, 3) {
		t.Error("the seed made no difference")
	}
}

func meanAt(t *testing.T, m *vvlib.Model, inputs ...float64) float64 {
	t.Helper()
	return vvtest.Must(m.PredictSlices([][]float64{inputs}))(t)[0][0].Mean()
}

func TestWeights(t *testing.T) {
	options := brief("y")
	options.Weight, options.Steps, options.Rate = "w", 300, 0.01
	fit := func(t *testing.T, header, format string) *vvlib.Model {
		return vvtest.Must(vvlib.Fit(t.Context(), csvOf(t, header, format), options))(t)
	}
	t.Run("a row of weight 0 changes nothing", func(t *testing.T) {
		if !bytes.Equal(saved(t, fit(t, "x,y,w", "{i},{i²},1")), saved(t, fit(t, "x,y,w\n9,?,0\n1,1e9,0", "{i},{i²},1"))) {
			t.Error("the models differ")
		}
	})
	t.Run("heavy rows pull the mean", func(t *testing.T) {
		model := fit(t, "x,y,w", strings.Repeat("0,0,1\n0,1,9\n", 5))
		vvtest.Near(t, "mean", meanAt(t, model, 0), 0.9, 0.05)
	})
}

func TestTheTargetsUnitsDoNotMatter(t *testing.T) {
	data := csvOf(t, "x,y", "{i},{i²}")
	want := meanAt(t, vvtest.Must(vvlib.Fit(t.Context(), data, brief("y")))(t), 3)
	for _, unit := range [][2]float64{{1e9, 0}, {1e-9, 0}, {1, 1e9}} {
		moved := csvOf(t, "x,y", "{i},{i²}")
		for i, y := range data.Columns[1].Numbers {
			moved.Columns[1].Numbers[i] = unit[0]*y + unit[1]
		}
		got := meanAt(t, vvtest.Must(vvlib.Fit(t.Context(), moved, brief("y")))(t), 3)
		vvtest.Near(t, fmt.Sprint("mean under ", unit), (got-unit[1])/unit[0], want, 1e-4*math.Abs(want))
	}
}

func TestColumnsThatCannotHelpDoNoHarm(t *testing.T) {
	model := vvtest.Must(vvlib.Fit(t.Context(), csvOf(t, ",x,same,y", "{i},{odd},0.1,{i²}"), brief("y")))(t)
	if !slices.Equal(model.Inputs(), []string{"x", "same"}) {
		t.Errorf("the inputs are %q, and must not include the row index", model.Inputs())
	}
	vvtest.Near(t, "mean once the constant column changes", meanAt(t, model, 1, 1e6), meanAt(t, model, 1, 0.1), 0)
}

func TestPredictFindsItsColumns(t *testing.T) {
	named := vvtest.Must(vvlib.Fit(t.Context(), csvOf(t, "y,a,b", "{i²},{i},{odd}"), brief("y")))(t)
	numbered := vvtest.Must(vvlib.Fit(t.Context(), csvOf(t, "", "{i²},{i},{odd}"), brief("1")))(t)
	for name, c := range map[string]struct {
		model *vvlib.Model
		table *table.Table
	}{
		"another order and case": {named, csvOf(t, "B,note,A", "{odd},text,{i}")},
		"numbered, with target":  {numbered, csvOf(t, "", "0,{i},{odd}")},
		"numbered, no target":    {numbered, csvOf(t, "", "{i},{odd}")},
	} {
		vvtest.Near(t, name, vvtest.Must(c.model.Predict(c.table))(t)[5][0].Mean(), meanAt(t, named, 5, 1), 0)
	}

	_, err := named.Predict(csvOf(t, "a,c", "1,2"))
	vvtest.Fails(t, err, `no column "b"`)
	_, err = numbered.Predict(csvOf(t, "", "1,2,3,4"))
	vvtest.Fails(t, err, "4 columns", "had 3")
	_, err = numbered.Check(csvOf(t, "", "1,2"))
	vvtest.Fails(t, err, "2 columns", "had 3")
	_, err = named.Predict(csvOf(t, "a,b\n1,1\n1e300,1", "1,1"))
	vvtest.Fails(t, err, "in.csv, row 3", "too far")
	if none := vvtest.Must(named.PredictSlices(nil))(t); len(none) != 0 {
		t.Errorf("no rows gave %d predictions", len(none))
	}
}
