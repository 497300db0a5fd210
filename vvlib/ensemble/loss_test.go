package ensemble

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/losstest"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

const testFeatures, testExtras, testRows = 3, 2, 16

// firstLow is the column of the low end of the first cell, after the offsets of two targets.
const firstLow = testFeatures + testExtras + 2

// newTestObjective has two targets. Where it has both kinds of cell, they take turns.
func newTestObjective(t *testing.T, points, intervals bool, beta float64) losstest.Objective {
	t.Helper()
	s := defaults(testRows)
	s.Hidden, s.Batch, s.Beta = []int{6}, testRows, beta
	d := design{Settings: s, numbers: 2, features: testFeatures, extras: testExtras, targets: 2}
	d.codes, d.whitened = []int{0, 1, 1}, true
	o := losstest.New(t, objective{d, points, intervals}.problem(), testFeatures)
	for target := range d.targets {
		low := firstLow + target
		for row := range testRows {
			width := 0.7
			if !intervals || (points && row%2 == 0) {
				width = 0
			}
			o.Rows.Set(low+d.targets, row, o.Rows.At(low, row)+width)
		}
	}
	for i, spec := range o.Specs {
		for j := range o.Weights[i] {
			switch spec.Name {
			case surveyScope + "unit", surveyScope + "gates", surveyScope + "slopes", surveyScope + "curvature":
				o.Weights[i][j] = 1
			case surveyScope + "step":
				o.Weights[i][j] = 0
			}
		}
	}
	return o
}

// β-NLL changes the gradient and not the loss, so finite differences see only β = 0.
func TestGradients(t *testing.T) {
	cases := map[string][2]bool{"points": {true, false}, "intervals": {false, true}, "both": {true, true}}
	for name, kinds := range cases {
		t.Run(name+"/finite differences", newTestObjective(t, kinds[0], kinds[1], 0).CheckGradients)
		t.Run(name+"/both backends", newTestObjective(t, kinds[0], kinds[1], 0.25).CheckBackendsAgree)
	}
}

// With its last layer at zero, a network predicts three Student-ts of scale 1 at their starting offsets.
func TestTheLossIsTheMixturesLikelihoodWeightedByItsVariance(t *testing.T) {
	const beta = 0.25
	o := newTestObjective(t, true, true, beta)
	for i, spec := range o.Specs {
		if spec.Name == "output" {
			clear(o.Weights[i])
		}
	}
	want := 0.0
	for target := range 2 {
		for row := range testRows {
			low, high := o.Rows.At(firstLow+target, row), o.Rows.At(firstLow+2+target, row)
			likelihood := 0.0
			for _, c := range []distuv.StudentsT{{Sigma: 1, Nu: 4}, {Mu: -0.5, Sigma: 1, Nu: 24}, {Mu: 0.5, Sigma: 1, Nu: 24}} {
				if low == high {
					likelihood += c.Prob(low) / 3
				} else {
					likelihood += (c.CDF(high) - c.CDF(low)) / 3
				}
			}
			variance := (1 + 0.5/3) * math.Exp(2*o.Rows.At(firstLow-2+target, row))
			want -= math.Log(likelihood) * min(3, math.Pow(variance, beta))
		}
	}
	vvtest.Near(t, "loss", o.Loss(t), want, 1e-4*want)
}
