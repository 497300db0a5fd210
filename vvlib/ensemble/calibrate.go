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
	c = c.widened(s.towardCoverage(folds, c))
	// The same rows chose each member's weights, which flatters it by about a nat in all.
	floats.Scale(math.Exp(1/float64(len(folds[0]))), c.Stretches)
	return s.forAllMembers(folds, c)
}

func (c Calibration) widened(factor float64) Calibration {
	return Calibration{floats.ScaleTo(make([]float64, len(c.Stretches)), factor, c.Stretches), factor * c.Disagreement}
}

// weightedMean is that of f over the outcomes, each with the members that held it out.
func (s Settings) weightedMean(folds [][]outcome, f func(o outcome, members []int) float64) float64 {
	sum, total := 0.0, 0.0
	for fold, rows := range folds {
		members := s.membersOf(fold, len(folds))
		for _, o := range rows {
			sum, total = sum+o.weight*f(o, members), total+o.weight
		}
	}
	return sum / total
}

// towardCoverage is a widening that moves the coverage of 90% intervals toward 90%,
// as the best likelihood need not. Coverage is the noisier guide, so it has half a
// say at 300 rows, and more with more.
func (s Settings) towardCoverage(folds [][]outcome, c Calibration) float64 {
	low, high := -0.7, 0.7
	for range 9 {
		middle := (low + high) / 2
		wider := c.widened(math.Exp(middle))
		coverage := s.weightedMean(folds, func(o outcome, members []int) float64 {
			if p := s.combine(o.parameters, members, wider).CDF(o.y); 0.05 < p && p < 0.95 {
				return 1
			}
			return 0
		})
		if coverage < 0.9 {
			low = middle
		} else {
			high = middle
		}
	}
	rows := float64(len(folds) * len(folds[0]))
	return math.Exp((low + high) / 2 * rows / (rows + 300))
}

// forAllMembers carries a calibration from the few members of a fold to all of them.
// With a variance of v between members, n of them scatter by v(1 − 1/n), and their mean errs by v/n.
func (s Settings) forAllMembers(folds [][]outcome, c Calibration) Calibration {
	few, all := float64(s.Members/len(folds)), float64(s.Members)
	if few < 2 {
		return c
	}
	raw := Calibration{c.Stretches, 1}
	share := s.weightedMean(folds, func(o outcome, members []int) float64 { // v, of the predicted variance.
		scatter := s.combine(o.parameters, members, raw).ModelVariance - o.parameters[0]
		return min(1, scatter/(1-1/few)/s.combine(o.parameters, members, c).Variance())
	})
	c.Disagreement *= math.Sqrt((1 - 1/few) / (1 - 1/all))
	return c.widened(math.Sqrt(1 - share*(1/few-1/all)))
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
