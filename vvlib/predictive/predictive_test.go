package predictive_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/internal/warp"
	"github.com/vv/vv/vvlib/predictive"
)

func TestStudentMatchesOracles(t *testing.T) {
	of := func(r vvtest.Row) predictive.StudentT {
		return predictive.StudentT{Nu: r.Number("nu"), Loc: r.Number("loc"), Scale: r.Number("scale")}
	}
	near := func(row vvtest.Row, column string, got, floor float64) {
		t.Helper()
		want := row.Number(column)
		// The log-gamma terms that cancel grow with nu.
		vvtest.Near(t, fmt.Sprint(column, " of ", row), got, want, (1e-11+1e-14*row.Number("nu"))*(floor+math.Abs(want)))
	}
	for _, row := range vvtest.Oracle(t, "student_t") {
		near(row, "logpdf", of(row).LogProb(row.Number("y")), 1)
		near(row, "cdf", of(row).CDF(row.Number("y")), 1e-300)
	}
	for _, row := range vvtest.Oracle(t, "student_t_crps") {
		near(row, "crps", of(row).CRPS(row.Number("y")), 0)
	}
	for _, row := range vvtest.Oracle(t, "student_t_quantile") {
		near(row, "quantile", predictive.StudentT{Nu: row.Number("nu"), Scale: 1}.Quantile(row.Number("p")), 1)
	}
}

var examples = map[string]predictive.Distribution{
	"ensemble":       latent,
	"positive":       bent(warp.Support{High: warp.Unbounded}, 3, 5, 20, 90),
	"bounded":        bent(warp.Support{High: 100}, 20, 50, 60, 80),
	"normal":         predictive.Normal{Loc: 3, Scale: 2},
	"student":        predictive.StudentT{Nu: 9, Loc: -1, Scale: 0.5},
	"scale mixture":  predictive.Mixture[predictive.Normal]{{Scale: 0.01}, {Scale: 1}, {Scale: 30}},
	"skewed mixture": predictive.Mixture[predictive.StudentT]{{Nu: 9, Loc: 0, Scale: 1}, {Nu: 12, Loc: 3, Scale: 2}},
}

func TestEveryDistributionIsConsistent(t *testing.T) {
	for name, d := range examples {
		t.Run(name, func(t *testing.T) {
			moved := d.Affine(100, 7)
			for _, p := range []float64{1e-4, 0.05, 0.3, 0.5, 0.9} {
				y := d.Quantile(p)
				vvtest.Near(t, "CDF of the quantile", d.CDF(y), p, 1e-10)
				density := math.Exp(d.LogProb(y))
				vvtest.Near(t, "slope of the CDF", (d.CDF(y+1e-6)-d.CDF(y-1e-6))/2e-6, density, 1e-5*density)
				vvtest.Near(t, "moved CDF", moved.CDF(100+7*y), p, 1e-9)
			}

			checkAgainstDraws(t, d)
		})
	}
}

func checkAgainstDraws(t *testing.T, d predictive.Distribution) {
	t.Helper()
	const n = 40_000
	rng, outcome := random.Stream(1, t.Name()), d.Quantile(0.8)
	var draws, squares, scores, atMost, below []float64
	indicator := map[bool]float64{true: 1}
	for range n {
		y := d.Sample(rng)
		draws = append(draws, y)
		squares = append(squares, (y-d.Mean())*(y-d.Mean()))
		scores = append(scores, math.Abs(y-outcome)-math.Abs(y-d.Sample(rng))/2)
		atMost, below = append(atMost, indicator[y <= outcome]), append(below, indicator[y < outcome])
	}
	estimate := func(what string, values []float64, want float64) {
		mean, std := stat.MeanStdDev(values, nil)
		vvtest.Near(t, what, mean, want, 4*std/math.Sqrt(n))
	}
	estimate("mean of draws", draws, d.Mean())
	estimate("variance of draws", squares, d.Variance())
	estimate("CRPS from draws", scores, d.CRPS(outcome))
	estimate("CDF from draws", atMost, d.CDF(outcome))
	estimate("chance below from draws", below, predictive.Below(d, outcome))
}

// latent is the mixture that the warped examples share.
var latent = predictive.Ensemble{Components: []predictive.Component{
	{Weight: 0.3, StudentT: predictive.StudentT{Nu: 10, Loc: -2, Scale: 0.5}},
	{Weight: 0.7, StudentT: predictive.StudentT{Nu: 20, Loc: 1, Scale: 1}},
}}

func bent(support warp.Support, places ...float64) predictive.Distribution {
	return latent.Through(&warp.Warp{Support: support, Z: []float64{-1, 0.5, 2, 3}, Places: places})
}

func TestAtomsHaveTheirProbability(t *testing.T) {
	clamp := &warp.Warp{Support: warp.Support{High: 1}, Z: []float64{0, 1}, Places: []float64{0, 1}}
	counts := warp.Support{High: warp.Unbounded, Whole: true}
	for name, d := range map[string]predictive.Distribution{
		"small counts":       bent(counts, 0, 0.6, 1.5, 4),
		"large counts":       bent(counts, 10, 20, 100, 400),
		"grades":             bent(warp.Support{Low: 1, High: 10, Grades: []float64{1, 2.5, 10}}, 0, 1, 1.5, 2),
		"a heap inside":      bent(warp.Real(), -3, 0, 0, 9),
		"heaps at both ends": latent.Through(clamp),
	} {
		t.Run(name, func(t *testing.T) {
			checkAgainstDraws(t, d)
			y := d.Quantile(0.8)
			vvtest.Near(t, "probability", math.Exp(d.LogProb(y)), d.CDF(y)-predictive.Below(d, y), 1e-12)
		})
	}
	for _, impossible := range []float64{-1, 0.5} {
		vvtest.Near(t, "log probability outside", bent(counts, 0, 1, 2, 3).LogProb(impossible), math.Inf(-1), 0)
	}
}

func TestIntegratedCRPSMatchesClosedForm(t *testing.T) {
	for _, d := range []predictive.Distribution{
		predictive.Normal{Loc: 1e9, Scale: 2},
		predictive.StudentT{Nu: 2.1, Loc: 1e9, Scale: 2},
	} {
		for _, miss := range []float64{-1e4, -3, 0, 0.5, 40} {
			want := d.CRPS(1e9 + miss)
			got := predictive.Mixture[predictive.Distribution]{d, d}.CRPS(1e9 + miss)
			vvtest.Near(t, fmt.Sprint("CRPS of ", d, " at a miss of ", miss), got, want, 1e-4*want)
		}
	}
}

func TestAnEnsembleOfOneIsItsStudentT(t *testing.T) {
	for _, nu := range []float64{4, 10, 32} {
		want := predictive.StudentT{Nu: nu, Loc: 1, Scale: 2}
		got := predictive.Ensemble{Components: []predictive.Component{{Weight: 1, StudentT: want}}}
		for _, y := range []float64{-1e100, -30, -2, 1, 1.5, 9} {
			vvtest.Near(t, "CDF", got.CDF(y), want.CDF(y), 1e-14)
			vvtest.Near(t, "log density", got.LogProb(y), want.LogProb(y), 1e-10)
		}
		vvtest.Near(t, "quantile", got.Quantile(0.001), want.Quantile(0.001), 1e-9)
		vvtest.Near(t, "CRPS", got.CRPS(4), want.CRPS(4), 1e-6)
		wider := got.Widen(9)
		vvtest.Near(t, "noise", wider.NoiseStd(), math.Sqrt(want.Variance()), 1e-12)
		vvtest.Near(t, "variance", wider.Variance(), want.Variance()+9, 1e-12)
	}
}
