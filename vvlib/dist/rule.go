package dist

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Rule estimates an expectation under a Gamma of shape [D, rows] as a weighted
// sum over its quantiles at the Normal scores Z.
type Rule struct {
	Z       Scores    // [n, D, rows]
	Weights []float64 // One for each of the n points. They sum to 1.
}

// MonteCarlo is the paper's estimator: the mean over standard Normal noise z [n, D, rows].
func MonteCarlo(z *Node) Rule {
	n := z.Shape().Dim(0)
	return Rule{Z: ScoresOf(z), Weights: slices.Repeat([]float64{1 / float64(n)}, n)}
}

// Quadrature is a fixed rule for q that errs less than 20 draws do.
//
// The gradient of a mixture's log density jumps where one component takes over
// from another. Gauss–Hermite points lie too far apart to place a jump, so both
// rules keep theirs close together, and are then scaled to unit variance.
func Quadrature(q Gamma) Rule {
	dims := q.Shape.Shape().Dim(0)
	if !q.HasQuadrature() {
		exceptions.Panicf("quadrature takes one or two dimensions, not %d; use MonteCarlo", dims)
	}
	points, weights := linePoints()
	if dims == 2 {
		points, weights = latticePoints()
	}
	total, squares := floats.Sum(weights), 0.0
	for i, point := range points {
		squares += weights[i] * point[0] * point[0]
	}
	floats.Scale(1/total, weights)
	scores := slices.Concat(points...)
	floats.Scale(math.Sqrt(total/squares), scores)
	return Rule{Z: SharedScores(q.Shape, scores, dims), Weights: weights}
}

// linePoints is the rule in one dimension. Each point takes the probability that is nearest to it.
//
// The outer pair adds little accuracy, but lets a distant component see q's
// tails. Without it vbem-star settles on one component in the toy problem.
func linePoints() (points [][]float64, weights []float64) {
	scores := []float64{-3.3, -1.65, -1.1, -0.55, 0, 0.55, 1.1, 1.65, 3.3}
	below := 0.0
	for i, score := range scores {
		upTo := 1.0
		if i+1 < len(scores) {
			upTo = distuv.UnitNormal.CDF((score + scores[i+1]) / 2)
		}
		points = append(points, []float64{score})
		weights = append(weights, upTo-below)
		below = upTo
	}
	return points, weights
}

// latticePoints is the rule in two dimensions: a Fibonacci lattice, centred so that its coordinates are uncorrelated.
func latticePoints() (points [][]float64, weights []float64) {
	const size, stride = 13, 5
	score := func(rank int) float64 { return distuv.UnitNormal.Quantile(float64(rank%size+1) / (size + 1)) }
	for i := range size {
		points = append(points, []float64{score(i + size/2), score(i*stride + size/2)})
		weights = append(weights, 1)
	}
	return points, weights
}

// HasQuadrature says whether Quadrature takes q, which it does in one or two dimensions.
func (q Gamma) HasQuadrature() bool { return q.Shape.Shape().Dim(0) <= 2 }
