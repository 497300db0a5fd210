package infer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// FullRank is a Normal with any covariance: z = μ + diag(σ)·L·ε, where L is lower triangular with a diagonal
// of ones. Amortised, each item has its own μ and σ, and all share L.
type FullRank struct{}

// Draw implements Family.
func (FullRank) Draw(s Site) Draw {
	diagonal := MeanField{Std: 1}.gaussian(s)
	entries := s.Scope.Weight("factor", net.Constant(0), s.Dims, s.Dims)
	// A row has up to dims entries, whose steps add up.
	below := MulScalar(TakeLowerTriangular(entries, -1), 1/math.Sqrt(float64(s.Dims)))
	noise := s.Normal(s.Dims)
	correlated := Add(noise, op.MatProduct(below, noise)) // L·ε. The determinant of L is 1.
	return Draw{
		Z:    Add(diagonal.Mean, Mul(Exp(diagonal.LogStd), correlated)),
		LogQ: Sub(StandardLogProb(noise), ReduceSum(diagonal.LogStd, 0)),
	}
}
