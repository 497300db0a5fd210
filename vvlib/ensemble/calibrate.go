package ensemble

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// outcome is one target of a held-out row.
type outcome struct {
	parameters []float64
	y, weight  float64
}

// calibrate maximises the likelihood of each fold's rows under the members that
// held them out: first each member's stretch, then one more for all of them
// together with their disagreement.
func (s Settings) calibrate(folds [][]outcome) Calibration {
	c := Calibration{Stretches: slices.Repeat([]float64{1}, s.Members), Disagreement: 1}
	if !s.Calibrate {
		return c
	}
	loss := func(rows []outcome, members []int, c Calibration) (sum float64) {
		for _, o := range rows {
			// The floor keeps one wild row from setting the width of all.
			sum -= o.weight * max(-25, s.combine(o.parameters, members, c).LogProb(o.y))
		}
		return sum
	}
	for k := range s.Members {
		c.Stretches[k] = minimize(1, func(factors []float64) float64 {
			c.Stretches[k] = factors[0]
			return loss(folds[k%len(folds)], []int{k}, c)
		})[0]
	}
	scaled := func(factors []float64) Calibration {
		return Calibration{floats.ScaleTo(make([]float64, s.Members), factors[0], c.Stretches), max(leastDisagreement, factors[1])}
	}
	c = scaled(minimize(2, func(factors []float64) (sum float64) {
		for fold, rows := range folds {
			sum += loss(rows, s.membersOf(fold, len(folds)), scaled(factors))
		}
		return sum
	}))
	// The same rows chose each member's weights, which flatters it by about a nat in all.
	floats.Scale(math.Exp(1/float64(len(folds[0]))), c.Stretches)
	// All the members scatter more about their mean than the few of one fold do.
	if few := float64(s.Members / len(folds)); few > 1 {
		c.Disagreement *= math.Sqrt((1 - 1/few) / (1 - 1/float64(s.Members)))
	}
	return c
}

// leastDisagreement keeps members' doubts alive for rows unlike any held-out one.
const leastDisagreement = 0.5

// minimize finds n positive factors. A prior of a quarter-nat's width on the log
// of each holds them near 1 where there are only a few rows.
func minimize(n int, loss func(factors []float64) float64) []float64 {
	factors := make([]float64, n)
	penalised := func(logs []float64) float64 {
		for i, x := range logs {
			factors[i] = math.Exp(x)
		}
		return loss(factors) + 8*floats.Dot(logs, logs)
	}
	best := make([]float64, n)
	settings := &optimize.Settings{FuncEvaluations: 20 * n}
	if result, err := optimize.Minimize(optimize.Problem{Func: penalised}, best, settings, &optimize.NelderMead{SimplexSize: 0.2}); err == nil {
		best = result.X
	}
	penalised(best)
	return factors
}
