package dist

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// Gamma has density ∝ λ^(Shape−1)·exp(−Rate·λ).
type Gamma struct{ Shape, Rate *Node }

// Mean is E λ.
func (q Gamma) Mean() *Node { return Div(q.Shape, q.Rate) }

// MeanLog is E log λ.
func (q Gamma) MeanLog() *Node { return Sub(Digamma(q.Shape), Log(q.Rate)) }

// LogProb is the log density at λ.
func (q Gamma) LogProb(lambda *Node) *Node { return q.logProbAt(Log(lambda), lambda) }

// logProbAt is linear in log λ and λ, so their means give the mean log density.
func (q Gamma) logProbAt(logLambda, lambda *Node) *Node {
	logNormalizer := q.logNormalizer()
	kernel := Sub(Mul(MinusOne(q.Shape), logLambda), Mul(q.Rate, lambda))
	return Add(logNormalizer, kernel)
}

// logNormalizer is α log β − log Γ(α).
func (q Gamma) logNormalizer() *Node { return Sub(Mul(q.Shape, Log(q.Rate)), Lgamma(q.Shape)) }

// Entropy is α + log Γ(α) + (1−α)ψ(α) − log β.
func (q Gamma) Entropy() *Node {
	a := q.Shape
	ofShape := Add(Add(a, lgamma(a)), Mul(OneMinus(a), digamma(a)))
	// The ψ terms of the derivative cancel, which autodiff would not notice.
	ofShape = op.WithSlope(ofShape, a, func() *Node { return OnePlus(Mul(OneMinus(a), trigamma(a))) })
	return Sub(ofShape, Log(q.Rate))
}

// KL is the divergence KL(q ‖ p).
func (q Gamma) KL(p Gamma) *Node {
	return Neg(Add(q.Entropy(), p.logProbAt(q.MeanLog(), q.Mean())))
}
