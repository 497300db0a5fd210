// Package variational holds the densities and the bound that every latent variable model shares.
//
// Draws are the last axis, and a density is that of a whole column.
package variational

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// StandardLogProb is log N(z | 0, I) for each column of z [dims, columns].
func StandardLogProb(z *Node) *Node {
	dims := float64(z.Shape().Dim(0))
	squaredLength := ReduceSum(Square(z), 0)
	return MulScalar(AddScalar(squaredLength, dims*math.Log(2*math.Pi)), -0.5)
}

// Gaussian is a Normal with independent coordinates. Both fields are [dims, columns].
type Gaussian struct{ Mean, LogStd *Node }

// LogProb is the joint log density of each column of z.
func (d Gaussian) LogProb(z *Node) *Node {
	standardised := Mul(Sub(z, d.Mean), Exp(Neg(d.LogStd)))
	return Sub(StandardLogProb(standardised), ReduceSum(d.LogStd, 0))
}

// Draw turns standard Normal noise into a draw z of d, and gives its log density.
func (d Gaussian) Draw(noise *Node) (z, logProb *Node) {
	z = Add(d.Mean, Mul(Exp(d.LogStd), noise))
	return z, Sub(StandardLogProb(noise), ReduceSum(d.LogStd, 0))
}

// Bound is each item's importance-weighted bound, [items], from log weights [draws·items].
// With one draw it is the ELBO.
//
// logChoice [draws·items] is the log probability of any discrete choice behind each draw. It may be nil.
func Bound(logWeights, logChoice *Node, items int) *Node {
	bound := op.LogMeanExp(Reshape(logWeights, -1, items)) // [items]
	if logChoice == nil || items == 1 {
		return bound
	}
	// A discrete choice has no path for a gradient, so it takes the score function's,
	// with the mean of the other items as its baseline.
	leaveOneOut := float64(items) / float64(items-1)
	advantage := StopGradient(MulScalar(Sub(bound, ReduceAllMean(bound)), leaveOneOut))
	choices := ReduceSum(Reshape(logChoice, -1, items), 0) // [items]
	score := Sub(choices, StopGradient(choices))           // It is 0, and has the gradient of choices.
	return Add(bound, Mul(advantage, score))
}
