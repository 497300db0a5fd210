package prior

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
)

// VAMP mixes q itself, evaluated at pseudo-inputs.
type VAMP struct {
	Components int
	Weighted   bool // Mixture weights depend on the row (xVAMP) rather than being equal.
	Trained    bool // Pseudo-inputs are trained (the starred priors).
}

// KL implements Prior.
func (p VAMP) KL(m Model, q dist.Gamma) *Node {
	declare := m.Scope.Fixed
	if p.Trained {
		declare = m.Scope.Weight
	}
	pseudoInputs := declare("pseudo-inputs", net.SampledRows, m.Inputs, p.Components)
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

// CallsPosterior marks a prior whose components come from Model.Posterior. Where that draws
// noise, as an autoencoder's does, the model can then give each of its draws components of its own.
func (VAMP) CallsPosterior() {}
