package vvlib_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// plant is a row whose targets are known functions. The inputs a to d are uniform from −1 to 1.
//
//	y = 3a + 2bc + 2·[site is north] + (0.5 + 0.4d)·noise
//	z = −2a + 0.5·noise
type plant struct {
	a, b, c, d float64
	site       string
	y, z       float64
}

func plants(n int, seed uint64) []plant {
	rng, rows := random.Stream(seed, "plants"), make([]plant, n)
	uniform := func() float64 { return 2*rng.Float64() - 1 }
	for i := range rows {
		p := plant{a: uniform(), b: uniform(), c: uniform(), d: uniform(), site: []string{"north", "south"}[rng.IntN(2)]}
		p.y = 3*p.a + 2*p.b*p.c + 2*p.north() + (0.5+0.4*p.d)*rng.NormFloat64()
		p.z = -2*p.a + 0.5*rng.NormFloat64()
		rows[i] = p
	}
	return rows
}

func (p plant) north() float64 {
	if p.site == "north" {
		return 1
	}
	return 0
}

func plantText(rows []plant) string {
	var text strings.Builder
	text.WriteString("id,a,b,c,d,site,y,z\n")
	for i, p := range rows {
		fmt.Fprintf(&text, "%04d,%.4f,%.4f,%.4f,%.4f,%s,%.4f,%.4f\n", i, p.a, p.b, p.c, p.d, p.site, p.y, p.z)
	}
	return text.String()
}

func plantTable(t *testing.T, rows []plant) *table.Table {
	t.Helper()
	return vvtest.Must(table.Read(strings.NewReader(plantText(rows)), "plants.csv"))(t)
}

const plantRows = 3000

var fitPlants = sync.OnceValues(func() ([]byte, error) {
	training, err := table.Read(strings.NewReader(plantText(plants(plantRows, 1))), "plants.csv")
	if err != nil {
		return nil, err
	}
	options := short()
	options.Targets, options.Steps = []string{"y", "z"}, 600
	model, err := vvlib.Fit(context.Background(), training, options)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = model.Save(&file)
	return file.Bytes(), err
})

// plantModel is fitted once, and comes through a file.
func plantModel(t *testing.T) *vvlib.Model {
	t.Helper()
	return vvtest.Must(vvlib.Load(bytes.NewReader(vvtest.Must(fitPlants())(t))))(t)
}

func streamOf(t *testing.T, m *vvlib.Model, text string) *table.Reader {
	t.Helper()
	return vvtest.Must(m.TableOptions().NewReader(strings.NewReader(text), "the request"))(t)
}

func predictedText(t *testing.T, m *vvlib.Model, text string, output vvlib.Output) string {
	t.Helper()
	var out strings.Builder
	vvtest.OK(t, m.WritePredictions(t.Context(), &out, streamOf(t, m, text), output))
	return out.String()
}

// recordsOf reads CSV as rows of cells by column.
func recordsOf(t *testing.T, text string) (records []vvtest.Row) {
	t.Helper()
	lines := vvtest.Must(csv.NewReader(strings.NewReader(text)).ReadAll())(t)
	for _, line := range lines[1:] {
		record := vvtest.Row{}
		for i, name := range lines[0] {
			record[name] = line[i]
		}
		records = append(records, record)
	}
	return records
}

func TestKeptCellsComeFirstAsTheyWereWritten(t *testing.T) {
	ids := []string{"007", "1.50", "NA", "12345678901234567890", "-A1", "Müller, \"Max\"\nBonn", "", "1e5"}
	var text bytes.Buffer
	lines := [][]string{{"a", "b", "c", "d", "site", "Id"}}
	for row := range 5000 { // More than one block.
		lines = append(lines, []string{"0.50", "0", "0", "0", "North", ids[row%len(ids)]})
	}
	vvtest.OK(t, csv.NewWriter(&text).WriteAll(lines))

	m := plantModel(t)
	out := predictedText(t, m, text.String(), vvlib.Output{Keep: []string{"id", "a"}})
	records := recordsOf(t, out)
	if !strings.HasPrefix(out, "Id,a,y_mean,") || len(records) != 5000 {
		t.Fatalf("%d rows: %.200s", len(records), out)
	}
	for row, record := range records {
		if record["Id"] != ids[row%len(ids)] || record["a"] != "0.50" {
			t.Fatalf("row %d is %q", row, record)
		}
	}

	for keep, want := range map[string]string{"absent": `no column "absent"`, "y_mean": "two columns"} {
		var out strings.Builder
		rows := streamOf(t, m, "a,b,c,d,site,y_mean\n0,0,0,0,north,1\n")
		vvtest.Fails(t, m.WritePredictions(t.Context(), &out, rows, vvlib.Output{Keep: []string{keep}}), want)
		if out.Len() > 0 {
			t.Errorf("a refusal wrote %q", &out)
		}
	}
}

func TestARowOfMissingCellsKeepsItsPlace(t *testing.T) {
	text := "a,b,c,d,site\n1,0,0,0,south\n,,,,\n\n-1,0,0,0,south\n,,,,\n"
	records := recordsOf(t, predictedText(t, plantModel(t), text, vvlib.Output{}))
	if len(records) != 3 {
		t.Fatalf("predicted %q", records)
	}
	vvtest.Near(t, "mean after the empty row", records[2].Number("y_mean"), -3, 0.5)
}

func TestAboveIsTheChanceOfPassingAThreshold(t *testing.T) {
	m, row := plantModel(t), "a,b,c,d,site\n0,0,0,0,south\n"
	upper := recordsOf(t, predictedText(t, m, row, vvlib.Output{}))[0].Number("y_upper")
	got := recordsOf(t, predictedText(t, m, row, vvlib.Output{Above: []float64{upper, -0.5, 40}}))[0]
	vvtest.Near(t, "P(y > upper)", got.Number("y_above"+strconv.FormatFloat(upper, 'f', -1, 64)), 0.05, 1e-4)
	vvtest.Near(t, "P(z > −0.5)", got.Number("z_above-0.5"), 0.841, 0.06)
	vvtest.Near(t, "P(y > 40)", got.Number("y_above40"), 0, 1e-4)

	err := m.WritePredictions(t.Context(), io.Discard, streamOf(t, m, row), vvlib.Output{Above: []float64{math.NaN()}})
	vvtest.Fails(t, err, "finite")
}

func TestLongWorkStopsWhenCanceled(t *testing.T) {
	m, rows := plantModel(t), plants(100, 2)
	data := plantTable(t, rows)
	judgement := vvtest.Must(m.Judge(t.Context(), data))(t)

	stopped := errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(stopped)
	errs := map[string]error{"Diagnose": judgement.Diagnose(ctx)}
	_, errs["Judge"] = m.Judge(ctx, data)
	_, errs["SuggestContext"] = m.SuggestContext(ctx, data, 5)
	_, errs["Explain"] = m.Explain(ctx, data, vvlib.ExplainOptions{})
	streamed := streamOf(t, m, plantText(rows))
	errs["WriteExplanations"] = m.WriteExplanations(ctx, io.Discard, streamed, vvlib.ExplainOptions{})
	for name, err := range errs {
		if !errors.Is(err, stopped) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestInfoDescribesEveryColumn(t *testing.T) {
	info := vvtest.Must(vvlib.ReadInfo(bytes.NewReader(vvtest.Must(fitPlants())(t))))(t)
	if info.String() != plantModel(t).Info().String() {
		t.Errorf("the file is described as\n%s\nand the model as\n%s", info, plantModel(t).Info())
	}
	if len(info.Targets) != 2 || len(info.Inputs) != 5 || len(info.LeftOut) != 1 || !info.Profiled {
		t.Fatalf("%+v", info)
	}
	says(t, info.String(), `["north" "south"]`, `"id"`, "identifier", "in training")
	says(t, info.String(), fmt.Sprint(plantRows, " rows"), "where a constant's is")
	says(t, string(vvtest.Must(info.MarshalJSON())(t)), `"kind":"category"`, `"held_out_rows":`)
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.2000s", part, text)
		}
	}
}
