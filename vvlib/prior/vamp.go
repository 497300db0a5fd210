package prior

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/initial"
)

// vamp mixes q itself, evaluated at pseudo-inputs.
type vamp struct {
	Components int
	Weighted   bool // Mixture weights depend on the row (xVAMP) rather than being equal.
	Trained    bool // Pseudo-inputs are trained (the starred priors).
}

// KL implements Prior.
func (p vamp) KL(m Model, q dist.Gamma) *Node {
	declare := m.Scope.Fixed
	if p.Trained {
		declare = m.Scope.Weight
	}
	pseudoInputs := declare("pseudo-inputs", initial.SampledRows, m.Inputs, p.Components)
	mixture := dist.GammaMixture{Components: m.Posterior(pseudoInputs)}
	if p.Weighted {
		mixture.Logits = m.Logits(p.Components)
	}
	if p.Trained {
		// In a long run, trained pseudo-inputs can exploit the fixed points of a
		// quadrature: α falls to 1, and the variance becomes absurd.
		return q.MixtureKL(mixture, m.Draws())
	}
	return q.MixtureKL(mixture, m.Rule())
}
