package dist

import . "github.com/gomlx/gomlx/core/graph"

// StudentT is a Normal with its Gamma(α, β) precision integrated out. It has 2α
// degrees of freedom, scale √(β/α) and variance β/(α−1).
type StudentT struct {
	Mean      *Node
	Precision Gamma
}

// LogProb is log Γ(α+½) − log Γ(α) − ½ log 2πβ − (α+½) log(1 + r²/2β).
func (t StudentT) LogProb(y *Node) *Node {
	alpha, beta := t.Precision.Shape, t.Precision.Rate
	tail := Log1p(Div(MulScalar(Square(Sub(y, t.Mean)), 0.5), beta))
	width := MulScalar(AddScalar(Log(beta), log2Pi), 0.5)
	return Sub(Sub(lgammaHalfStep(alpha), width), Mul(AddScalar(alpha, 0.5), tail))
}
