package infer

import (
	"fmt"
	"math"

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
	u, v := Transpose(Mul(p.points, root), 0, 1), Mul(x, root)
	halves := MulScalar(Add(ReduceAndKeep(Square(u), ReduceSum, 1), ReduceAndKeep(Square(v), ReduceSum, 0)), 0.5)
	return Exp(Sub(op.MatProduct(u, v), halves))
}

// conditional gives the mean [outputs, columns] and the variance [1, columns] at x,
// given targets [outputs, m] at the points. Columns are independent.
func (p process) conditional(x, targets *Node, shared map[string]*Node) (mean, variance *Node) {
	solved := shared["inverse"]
	if solved == nil {
		m := p.points.Shape().Dim(1)
		identity := DiagonalWithValue(ConstAs(x, 1), m)
		solved = inverse(Add(p.kernel(p.points), MulScalar(identity, p.jitter)), identity, int(math.Log2(float64(m)/p.jitter))+5)
	}
	if shared != nil {
		shared["inverse"] = solved
	}
	k := p.kernel(x)
	weights := op.MatProduct(solved, k)
	return op.MatProduct(targets, weights), AddScalar(MaxScalar(OneMinus(ReduceAndKeep(Mul(k, weights), ReduceSum, 0)), 0), p.jitter)
}

// inverse inverts a positive definite matrix by Newton–Schulz, Y ← 2Y − YKY, since
// GoMLX has no Cholesky. It needs about log₂ of the condition number in rounds.
//
// Only the last round is differentiated, and that gives the exact −K⁻¹ dK K⁻¹.
// An inexact inverse would leave the bound valid: sampler and density share it.
func inverse(k, identity *Node, rounds int) *Node {
	round := func(y, k *Node) *Node { return Sub(MulScalar(y, 2), op.MatProduct(y, op.MatProduct(k, y))) }
	fixed := StopGradient(k)
	y := Div(identity, ReduceAllMax(ReduceSum(fixed, 1)))
	op.Repeat(rounds, []**Node{&y, &fixed}, func(*Node) { y = round(y, fixed) })
	return round(StopGradient(MulScalar(Add(y, Transpose(y, 0, 1)), 0.5)), k)
}

// diagnose refuses a kernel that float32 cannot invert.
func (f VGP) diagnose(dims int, weights net.Weights) error {
	const worst = 4e6
	f, _, _, _ = f.resolved(dims)
	points, logPrecisions := weights[pointsName].Values, weights[precisionsName].Values
	gram := mat.NewSymDense(f.Points, nil)
	for i := range f.Points {
		for j := range i + 1 {
			squared := 0.0
			for c, logPrecision := range logPrecisions {
				squared += math.Exp(float64(logPrecision)) * math.Pow(float64(points[c*f.Points+i]-points[c*f.Points+j]), 2)
			}
			gram.SetSym(i, j, math.Exp(-squared/2))
		}
		gram.SetSym(i, i, 1+f.Jitter)
	}
	if condition := mat.Cond(gram, 2); !(condition < worst) {
		return fmt.Errorf("the VGP's kernel is ill-conditioned (%.1e, where float32 can invert %.0e); raise Jitter from %g, or use fewer Points", condition, worst, f.Jitter)
	}
	return nil
}
