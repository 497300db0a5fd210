// Package psis is Pareto smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry, 2024).
package psis

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// shortestTail is the fewest weights from which a tail is fitted.
	shortestTail = 5
	// flatTail is the range of log weights, in nats, below which a tail is only rounding error.
	flatTail = 1e-3
	// logTiny is the log of the smallest normal float64.
	logTiny = -1022 * math.Ln2
)

// Limit is the highest k at which n draws give reliable estimates: min(1 − 1/log₁₀ n, 0.7).
func Limit(n int) float64 { return min(1-1/math.Log10(float64(n)), 0.7) }

// Smooth fits a generalised Pareto distribution to the largest weights and replaces them with its quantiles.
// It returns the weights, which sum to 1, and the shape k of the tail.
//
// k is +Inf where there are too few weights to tell, and 0 where the largest are all equal.
func Smooth(logWeights []float64) (weights []float64, k float64) {
	n := len(logWeights)
	sorted, order := slices.Clone(logWeights), make([]int, n)
	floats.Argsort(sorted, order)
	floats.AddConst(-sorted[n-1], sorted) // The largest weight is now 1.
	weights = make([]float64, n)
	for rank, i := range order {
		weights[i] = math.Exp(sorted[rank])
	}

	size := int(math.Ceil(min(float64(n)/5, 3*math.Sqrt(float64(n)))))
	logCutoff := max(sorted[max(n-size-1, 0)], logTiny)
	var tail []int // The draws above the cutoff, from the least to the largest.
	if first := slices.IndexFunc(sorted, func(w float64) bool { return w > logCutoff }); first >= 0 {
		tail = order[first:]
	}
	switch {
	case size >= shortestTail && logCutoff > -flatTail:
		k = 0
	case len(tail) < shortestTail:
		k = math.Inf(1)
	default:
		k = smoothTail(weights, tail, math.Exp(logCutoff))
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights, k
}

func smoothTail(weights []float64, tail []int, cutoff float64) (k float64) {
	excesses := make([]float64, len(tail))
	for rank, i := range tail {
		excesses[rank] = weights[i] - cutoff
	}
	k, scale := fitPareto(excesses)
	if math.IsNaN(k) {
		return math.Inf(1)
	}
	for rank, i := range tail {
		probability := (float64(rank) + 0.5) / float64(len(tail))
		quantile := scale * math.Expm1(-k*math.Log1p(-probability)) / k
		weights[i] = min(cutoff+quantile, 1)
	}
	return k
}

// fitPareto is the estimator of Zhang and Stephens (2009), for sorted values.
// It averages θ = −k/σ over a grid, by its profile likelihood.
func fitPareto(x []float64) (k, scale float64) {
	n := float64(len(x))
	shapeAt := func(theta float64) (sum float64) {
		for _, value := range x {
			sum += math.Log1p(-theta * value)
		}
		return sum / n
	}
	grid := 30 + int(math.Sqrt(n))
	quartile, largest := x[int(n/4+0.5)-1], x[len(x)-1]
	thetas, logLikelihoods := make([]float64, grid), make([]float64, grid)
	for j := range grid {
		thetas[j] = 1/largest + (1-math.Sqrt(float64(grid)/(float64(j)+0.5)))/(3*quartile)
		shape := shapeAt(thetas[j])
		logLikelihoods[j] = n * (math.Log(-thetas[j]/shape) - shape - 1)
	}
	theta, total := 0.0, floats.LogSumExp(logLikelihoods)
	for j := range grid {
		theta += thetas[j] * math.Exp(logLikelihoods[j]-total)
	}
	shape := shapeAt(theta)
	// The paper steadies k with a prior that is worth ten values at 0.5.
	const priorValues, priorShape = 10, 0.5
	return (n*shape + priorValues*priorShape) / (n + priorValues), -shape / theta
}

// Resample picks n draws in proportion to weights that sum to 1, and returns their indices in random order.
// It is systematic: a draw is picked n·weight times, rounded up or down.
func Resample(weights []float64, n int, rng *rand.Rand) []int {
	cumulative := floats.CumSum(make([]float64, len(weights)), weights)
	picks, offset := make([]int, n), rng.Float64()
	for i := range picks {
		pick, _ := slices.BinarySearch(cumulative, (float64(i)+offset)/float64(n))
		picks[i] = min(pick, len(weights)-1)
	}
	rng.Shuffle(n, func(i, j int) { picks[i], picks[j] = picks[j], picks[i] })
	return picks
}
