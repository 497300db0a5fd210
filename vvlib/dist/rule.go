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
	Z       Scores
	Weights []float64
}

// MonteCarlo is the paper's estimator: the mean over standard Normal noise z [n, D, rows].
func MonteCarlo(z *Node) Rule {
	n := z.Shape().Dim(0)
	return Rule{Z: ScoresOf(z), Weights: slices.Repeat([]float64{1 / float64(n)}, n)}
}

// MaxQuadratureDims is the most dimensions that Quadrature takes.
const MaxQuadratureDims = 2

// Quadrature is a fixed rule for q that errs less than 20 draws do.
//
// The gradient of a mixture's log density jumps where one component takes over
// from another. Gauss–Hermite points lie too far apart to place a jump, so both
// rules keep theirs close together, and are then scaled to unit variance.
func Quadrature(q Gamma) Rule {
	var z [][]float64 // [points][D]
	var weights []float64
	switch dims := q.Shape.Shape().Dim(0); dims {
	case 1:
		// The outer pair adds little accuracy, but lets a distant component see q's
		// tails. Without it vbem-star settles on one component in the toy problem.
		scores := []float64{-3.3, -1.65, -1.1, -0.55, 0, 0.55, 1.1, 1.65, 3.3}
		below := 0.0
		for i, score := range scores { // Each point takes the probability that is nearest to it.
			upTo := 1.0
			if i+1 < len(scores) {
				upTo = distuv.UnitNormal.CDF((score + scores[i+1]) / 2)
			}
			z, weights, below = append(z, []float64{score}), append(weights, upTo-below), upTo
		}
	case 2: // A Fibonacci lattice, centred so that its coordinates are uncorrelated.
		const points, stride = 13, 5
		score := func(rank int) float64 { return distuv.UnitNormal.Quantile(float64(rank%points+1) / (points + 1)) }
		for i := range points {
			z, weights = append(z, []float64{score(i + points/2), score(i*stride + points/2)}), append(weights, 1)
		}
	default:
		exceptions.Panicf("quadrature takes at most %d dimensions, not %d; use MonteCarlo", MaxQuadratureDims, dims)
	}
	total, variance := floats.Sum(weights), 0.0
	for i, point := range z {
		variance += weights[i] * point[0] * point[0]
	}
	floats.Scale(1/total, weights)
	flat := slices.Concat(z...)
	floats.Scale(math.Sqrt(total/variance), flat)
	return Rule{Z: SharedScores(q.Shape, flat, len(z[0])), Weights: weights}
}

// HasQuadrature says whether Quadrature takes q, which it does in one or two dimensions.
func (q Gamma) HasQuadrature() bool { return q.Shape.Shape().Dim(0) <= MaxQuadratureDims }
