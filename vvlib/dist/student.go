package dist

import (
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/stat/distuv"
)

// StudentT is a Normal with its Gamma(α, β) precision integrated out. It has 2α
// degrees of freedom, scale √(β/α) and variance β/(α−1).
type StudentT struct {
	Mean      *Node
	Precision Gamma
}

// LogProb is log Γ(α+½) − log Γ(α) − ½ log 2πβ − (α+½) log(1 + r²/2β).
func (t StudentT) LogProb(y *Node) *Node {
	alpha, beta := t.Precision.Shape, t.Precision.Rate
	halfSquare := MulScalar(Square(Sub(y, t.Mean)), 0.5)
	tail := Log1p(Div(halfSquare, beta))
	width := MulScalar(AddScalar(Log(beta), log2Pi), 0.5)
	peak := Sub(lgammaHalfStep(alpha), width)
	return Sub(peak, Mul(AddScalar(alpha, 0.5), tail))
}

// FixedStudentLogProb is the log density at y of Student-ts [n, D, rows] whose n
// degrees of freedom are constants, which keeps the gamma functions out of the graph.
func FixedStudentLogProb(y, loc, scale *Node, freedom []float64) *Node {
	each := func(f func(nu float64) float64) *Node {
		values := make([][][]float64, len(freedom))
		for i, nu := range freedom {
			values[i] = [][]float64{{f(nu)}}
		}
		return ConstAs(loc, values)
	}
	peak := each(func(nu float64) float64 { return distuv.StudentsT{Sigma: 1, Nu: nu}.LogProb(0) })
	z := Div(Sub(y, loc), scale)
	tail := Log(OnePlus(Mul(Square(z), each(func(nu float64) float64 { return 1 / nu }))))
	return Sub(Sub(peak, Log(scale)), Mul(tail, each(func(nu float64) float64 { return (nu + 1) / 2 })))
}
