package dist

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
)

var log2Pi = math.Log(2 * math.Pi)

// Normal is a Gaussian whose variance is 1/Precision.
type Normal struct{ Mean, Precision *Node }

// LogProb is the log density at y.
func (n Normal) LogProb(y *Node) *Node {
	return normalLogProb(Sub(y, n.Mean), Log(n.Precision), n.Precision)
}

// ExpectedLogLikelihood is E log N(y | mean, 1/λ) for λ drawn from precision.
func ExpectedLogLikelihood(y, mean *Node, precision Gamma) *Node {
	return normalLogProb(Sub(y, mean), precision.MeanLog(), precision.Mean())
}

// normalLogProb is ½(log λ − λr² − log 2π).
func normalLogProb(residual, logPrecision, precision *Node) *Node {
	misfit := Mul(precision, Square(residual))
	return MulScalar(AddScalar(Sub(logPrecision, misfit), -log2Pi), 0.5)
}
