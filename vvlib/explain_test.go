package vvlib_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// checkAddsUp explains a table, and checks that each row's contributions add up to what Predict gives.
func checkAddsUp(t *testing.T, m *vvlib.Model, data *table.Table) []vvlib.Explanation {
	t.Helper()
	explanations := vvtest.Must(m.Explain(t.Context(), data, vvlib.ExplainOptions{}))(t)
	for row, predictions := range vvtest.Must(m.Predict(data))(t) {
		for target, d := range predictions {
			e := explanations[target]
			for a, want := range map[*vvlib.Attribution]float64{&e.Mean: d.Mean(), &e.Std: math.Sqrt(d.Variance())} {
				vvtest.Near(t, "predicted", a.Predicted[row], want, 0)
				vvtest.Near(t, "base and contributions", a.Base+floats.Sum(a.Contributions[row]), want, 1e-9)
			}
		}
	}
	return explanations
}

func TestExplanationsRecoverAKnownFunction(t *testing.T) {
	rows := plants(100, 2)
	y := checkAddsUp(t, plantModel(t), plantTable(t, rows))[0]
	vvtest.Near(t, "base of the mean", y.Mean.Base, 1, 0.15)
	vvtest.Near(t, "base of the std", y.Std.Base, 0.5, 0.1)

	meanErrors, stdErrors := make([]float64, len(y.Inputs)), make([]float64, len(y.Inputs))
	for i, p := range rows {
		toMean := []float64{3 * p.a, p.b * p.c, p.b * p.c, 0, 2 * (p.north() - 0.5)}
		toStd := []float64{0, 0, 0, 0.4 * p.d, 0}
		for input := range y.Inputs {
			meanErrors[input] += math.Abs(y.Mean.Contributions[i][input]-toMean[input]) / float64(len(rows))
			stdErrors[input] += math.Abs(y.Std.Contributions[i][input]-toStd[input]) / float64(len(rows))
		}
	}
	for input, name := range y.Inputs {
		vvtest.Near(t, "error of the mean from "+name, meanErrors[input], 0, 0.1)
		vvtest.Near(t, "error of the std from "+name, stdErrors[input], 0, 0.06)
	}
	vvtest.Near(t, "importance of a for the mean", y.Mean.Importance["a"], 1.5, 0.2)
	vvtest.Near(t, "importance of d for the std", y.Std.Importance["d"], 0.2, 0.06)
}

func TestWrittenExplanationsAreTheSameInAnyCompany(t *testing.T) {
	m, rows := plantModel(t), plants(20, 2)
	rows[0].a, rows[0].site = math.NaN(), "west"
	z := checkAddsUp(t, m, plantTable(t, rows))[1]

	var out strings.Builder
	notes := 0
	options := vvlib.ExplainOptions{Keep: []string{"id"}, Surprised: func(vvlib.Surprise) { notes++ }}
	vvtest.OK(t, m.WriteExplanations(t.Context(), &out, streamOf(t, m, plantText(rows[:1])), options))
	alone := recordsOf(t, out.String())[0]
	if !strings.HasPrefix(out.String(), "id,y_mean,y_mean_base,y_mean_from_a,") || alone["id"] != "0000" || notes != 2 {
		t.Errorf("%d notes, and %s", notes, &out)
	}
	vvtest.Near(t, "z_mean_base", alone.Number("z_mean_base"), z.Mean.Base, 0)
	for input, name := range z.Inputs {
		vvtest.Near(t, "std from "+name, alone.Number("z_std_from_"+name), z.Std.Contributions[0][input], 0)
	}
}
