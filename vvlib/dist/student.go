package dist

import (
	. "github.com/gomlx/gomlx/core/graph"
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
