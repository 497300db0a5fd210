package dist

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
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

// Quadrature is a fixed rule for D = 1 that errs less than 20 draws do.
//
// It is the trapezoid rule in the Normal score. The gradient of a mixture's log
// density jumps where one component takes over from another, and Gauss–Hermite
// nodes lie too far apart to place a jump.
func Quadrature(like *Node) Rule {
	const nodes, spacing = 7, 0.55
	z, weights := make([]float64, nodes), make([]float64, nodes)
	variance := 0.0
	for i := range z {
		z[i] = spacing * float64(i-nodes/2)
		weights[i] = distuv.UnitNormal.Prob(z[i])
		variance += weights[i] * z[i] * z[i]
	}
	total := floats.Sum(weights)
	floats.Scale(1/total, weights)
	floats.Scale(math.Sqrt(total/variance), z) // Makes the rule exact for cubics.
	return Rule{Z: SharedScores(like, z), Weights: weights}
}
