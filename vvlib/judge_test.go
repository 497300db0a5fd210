package vvlib_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// changedPlants are fresh rows, after a change to each.
func changedPlants(t *testing.T, n int, change func(*plant)) *table.Table {
	t.Helper()
	rows := plants(n, 2)
	for i := range rows {
		change(&rows[i])
	}
	return plantTable(t, rows)
}

func judge(t *testing.T, m *vvlib.Model, data *table.Table, verdict string, summary ...string) *vvlib.Judgement {
	t.Helper()
	j := vvtest.Must(m.Judge(t.Context(), data))(t)
	if !strings.HasPrefix(j.String(), "Verdict: "+verdict) {
		t.Errorf("want the verdict %s:\n%s", verdict, j)
	}
	says(t, j.Summary(), summary...)
	return j
}

func TestFreshRowsPass(t *testing.T) {
	m, fresh := plantModel(t), plantTable(t, plants(200, 2))
	j := judge(t, m, fresh, check.Pass, `For "y", the model beats a constant`, `For "z"`)
	if scores := vvtest.Must(m.Check(fresh))(t); j.Scores != scores {
		t.Errorf("Judge scored\n%s\nand Check\n%s", j.Scores, scores)
	}
	judge(t, m, plantTable(t, plants(10, 2)), check.Warn, "too few rows")
}

func TestOneTargetCannotHideBehindAnother(t *testing.T) {
	data := changedPlants(t, 1000, func(p *plant) {
		mean := 3*p.a + 2*p.b*p.c + 2*p.north()
		p.y = mean + 0.55*(p.y-mean)
		p.z = -2*p.a + 1.3*(p.z+2*p.a)
	})
	j := judge(t, plantModel(t), data, check.Fail,
		`For "y", the 90% intervals are too wide`, `For "z", the 90% intervals miss too often`)
	vvtest.OK(t, j.Diagnose(t.Context()))

	var got struct {
		Verdict    string
		Coverage90 float64
		Targets    []struct {
			Target, Verdict string
			Coverage90      float64
			Ranges          []struct{ Low, High, Rows float64 }
			Importance      []vvlib.Driver
		}
	}
	vvtest.OK(t, json.Unmarshal(vvtest.Must(json.Marshal(j))(t), &got))
	vvtest.Near(t, "pooled coverage", got.Coverage90, 0.9, 0.025)
	vvtest.Near(t, "coverage of y", got.Targets[0].Coverage90, 0.99, 0.02)
	z := got.Targets[1]
	vvtest.Near(t, "coverage of z", z.Coverage90, 0.8, 0.04)
	vvtest.Near(t, "importance of a for z", z.Importance[0].Mean, 1.155, 0.1)
	if got.Verdict != check.Fail || z.Verdict != check.Fail || z.Ranges[4].Rows != 200 || z.Ranges[4].Low < 1 {
		t.Errorf("%+v", got)
	}
}

func TestABadRangeStandsOut(t *testing.T) {
	data := changedPlants(t, 500, func(p *plant) {
		if p.a < -0.7 {
			p.z++
		}
	})
	for i, r := range vvtest.Must(plantModel(t).Diagnose(data))(t)[1].Ranges {
		fails := slices.ContainsFunc(r.Findings, func(f check.Finding) bool { return f.Status == check.Fail })
		if fails != (i == 4) {
			t.Errorf("range %d has %v", i, r.Findings)
		}
	}
}

func TestTheTrainingTableIsNoticed(t *testing.T) {
	m, training := plantModel(t), plants(plantRows, 1)
	judge(t, m, plantTable(t, training[:100]), check.Fail, "These rows are from the training table")
	mixed := plantTable(t, slices.Concat(training[:500], plants(500, 2)))
	j := judge(t, m, mixed, check.Fail, "% of these rows are from the training table")
	vvtest.Near(t, "overlap", j.Findings[0].Value, 0.5, 0.1)
}

func TestWithoutTargetsDriftIsJudged(t *testing.T) {
	withoutTargets := func(data *table.Table) *table.Table {
		data.Columns = data.Columns[:len(data.Columns)-2]
		return data
	}
	m := plantModel(t)
	fresh := withoutTargets(plantTable(t, plants(300, 2)))
	judge(t, m, fresh, check.Pass, "No input has drifted", `no values of "y" and "z"`)

	drift := func(p *plant) { p.b, p.site = p.b/2+0.5, strings.Replace(p.site, "south", "west", 1) }
	j := judge(t, m, withoutTargets(changedPlants(t, 300, drift)), check.Fail, "2 of 5")
	says(t, j.String(), `"b" has drifted`, `"site" has drifted`)
	says(t, string(vvtest.Must(json.Marshal(j))(t)), `"rows":300,"findings"`, `"name":"site","status":"fail"`)

	// Outcomes show that a shift inside the training range has done no harm.
	harmless := func(p *plant) { p.b, p.c = math.Abs(p.b), p.c*math.Copysign(1, p.b) }
	judge(t, m, changedPlants(t, 200, harmless), check.Warn, `1 of 5: "b"`)
}

func TestAModelOfTheFirstReleaseIsJudgedAndExplained(t *testing.T) {
	m := vvtest.Must(vvlib.LoadFile("testdata/format1.vv"))(t)
	rowsOf := func(columns []string, n int) *table.Table {
		text := strings.Join(columns, ",") + "\n"
		for row := range n {
			text += strings.Repeat(fmt.Sprintf(",%g", float64(row)/100), len(columns))[1:] + "\n"
		}
		return vvtest.Must(table.Read(strings.NewReader(text), "new.csv"))(t)
	}
	says(t, m.Info().String(), "Fit it again")
	labelled := rowsOf(slices.Concat(m.Inputs(), m.Targets()), m.Training().Rows)
	says(t, vvtest.Must(m.Judge(t.Context(), labelled))(t).String(), "may be the training table", "than a constant")

	_, err := m.Judge(t.Context(), rowsOf(m.Inputs(), 30))
	vvtest.Fails(t, err, "new.csv has no values", "fit it again")
	_, err = m.Explain(t.Context(), rowsOf(m.Inputs(), 3), vvlib.ExplainOptions{})
	vvtest.Fails(t, err, "20 rows at least")
	checkAddsUp(t, m, rowsOf(m.Inputs(), 20))
}
