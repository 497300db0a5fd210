package infer

import (
	"fmt"
	"math"

	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

const pointsName, precisionsName = "points", "log-precisions"

// process is a GP of unit amplitude with the ARD kernel exp(−½ Σⱼ ωⱼ (uⱼ − vⱼ)²).
type process struct {
	points        *Node // [c, m]
	logPrecisions *Node // log ω, [c, 1]
	jitter        float64
}

// kernel is that of each point with each column of x: [m, columns].
func (p process) kernel(x *Node) *Node {
	root := Exp(MulScalar(p.logPrecisions, 0.5))
	u := Transpose(Mul(p.points, root), 0, 1) // [m, c]
	v := Mul(x, root)                         // [c, columns]
	// −½|u − v|² = u·v − ½(|u|² + |v|²)
	squares := Add(ReduceAndKeep(Square(u), ReduceSum, 1), ReduceAndKeep(Square(v), ReduceSum, 0))
	halves := MulScalar(squares, 0.5)
	return Exp(Sub(op.MatProduct(u, v), halves))
}

// conditional gives the mean [outputs, columns] and the variance [1, columns] at x,
// given targets [outputs, m] at the points. Columns are independent.
func (p process) conditional(x, targets *Node, shared map[string]*Node) (mean, variance *Node) {
	inverse := shared["inverse"]
	if inverse == nil {
		inverse = p.inverseGram()
	}
	if shared != nil {
		shared["inverse"] = inverse
	}
	k := p.kernel(x)                     // [m, columns]
	weights := op.MatProduct(inverse, k) // K⁻¹k
	mean = op.MatProduct(targets, weights)
	explained := ReduceAndKeep(Mul(k, weights), ReduceSum, 0) // kᵀK⁻¹k
	return mean, AddScalar(MaxScalar(OneMinus(explained), 0), p.jitter)
}

// inverseGram inverts K, the kernel of the points with its jitter, by Newton–Schulz: Y ← 2Y − YKY.
// GoMLX has no Cholesky.
//
// Only the last round is differentiated, and that gives the exact −K⁻¹ dK K⁻¹.
// An inexact inverse would leave the bound valid: sampler and density share it.
func (p process) inverseGram() *Node {
	m := p.points.Shape().Dim(1)
	identity := DiagonalWithValue(ConstAs(p.points, 1), m)
	gram := Add(p.kernel(p.points), MulScalar(identity, p.jitter))
	// It takes log₂ of the condition number, at most m/jitter, to come near. Each round then doubles the digits.
	const finishingRounds = 5
	rounds := int(math.Log2(float64(m)/p.jitter)) + finishingRounds
	improve := func(y, k *Node) *Node { return Sub(MulScalar(y, 2), op.MatProduct(y, op.MatProduct(k, y))) }

	fixed := StopGradient(gram)
	y := Div(identity, ReduceAllMax(ReduceSum(fixed, 1)))
	op.Carry(&y, &fixed).Repeat(rounds, func(*Node) { y = improve(y, fixed) })
	symmetric := MulScalar(Add(y, Transpose(y, 0, 1)), 0.5)
	return improve(StopGradient(symmetric), gram)
}

// diagnose refuses a kernel that float32 cannot invert.
func (f VGP) diagnose(dims int, weights net.Weights) error {
	const worst = 4e6 // About 1/(2ε) of float32.
	if f.Linear {
		return nil
	}
	f = f.withDefaults(dims)
	widened := xslices.Map(weights[pointsName].Values, func(v float32) float64 { return float64(v) })
	points := mat.NewDense(f.Inputs, f.Points, widened)
	gram := mat.NewSymDense(f.Points, nil)
	for i := range f.Points {
		for j := range i {
			squared := 0.0
			for c, logPrecision := range weights[precisionsName].Values {
				difference := points.At(c, i) - points.At(c, j)
				squared += math.Exp(float64(logPrecision)) * difference * difference
			}
			gram.SetSym(i, j, math.Exp(-squared/2))
		}
		gram.SetSym(i, i, 1+f.Jitter)
	}
	if condition := mat.Cond(gram, 2); !(condition < worst) {
		return fmt.Errorf("the VGP's kernel is ill-conditioned (%.1e, where float32 can invert %.0e); "+
			"raise Jitter from %g, or use fewer Points", condition, worst, f.Jitter)
	}
	return nil
}
