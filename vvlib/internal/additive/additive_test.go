package additive_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/internal/additive"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func equally(values []float64) additive.Residuals {
	return additive.Residuals{Values: values, Weights: slices.Repeat([]float64{1}, len(values))}
}

func TestEffectsShrinkAsBayesWould(t *testing.T) {
	const count, each, noise = 2000, 4, 2.0 // With effects of variance 1, a level keeps 4/(4 + 2²) of its mean.
	rng := random.Stream(1, "effects")
	var levels []int32
	var y []float64
	for level := range int32(count) {
		effect := rng.NormFloat64()
		for range each {
			levels, y = append(levels, level), append(y, effect+noise*rng.NormFloat64())
		}
	}
	effects, firstMean := additive.NewEffects(levels, count), floats.Sum(y[:each])/each
	additive.Fit([]additive.Term{effects}, equally(y))
	vvtest.Near(t, "trust", float64(effects.Trust[0]), 0.5, 0.04)
	vvtest.Near(t, "effect", float64(effects.Means[0]), firstMean/2, 0.1)
}

func TestOnlyTheCurveThatMattersShowsEvidence(t *testing.T) {
	const rows, inputs = 400, 100
	rng := random.Stream(1, "curves")
	var terms []additive.Term
	y := make([]float64, rows)
	for input := range inputs {
		x := make([]float64, rows)
		for row := range x {
			x[row] = rng.NormFloat64()
			if input == 0 { // It has no straight part.
				y[row] = math.Cos(2*x[row]) + 0.2*rng.NormFloat64()
			}
		}
		terms = append(terms, additive.NewCurve(x))
	}
	residuals := equally(y)
	evidence := additive.Fit(terms, residuals)
	if byChance := floats.Count(func(e float64) bool { return e > 1 }, evidence[1:]); evidence[0] < 5 || byChance > 2 {
		t.Errorf("the evidence is %.1f for the real input, and above 1 for %d others", evidence[0], byChance)
	}
	_, variance := residuals.Moments()
	vvtest.Near(t, "std of what is left", math.Sqrt(variance), 0.2, 0.04)
}
