// Package prior holds the priors over the noise precision λ.
//
// A prior only shapes training, through KL(q ‖ prior). Predictions come from q
// alone, so a model trained with a prior of your own loads without it.
package prior

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
)

// Prior is a distribution over the precisions of one row.
type Prior interface {
	// KL returns KL(q ‖ prior) for each row, summed over dimensions: q is
	// [D, rows] and the result is [rows].
	KL(m Model, q dist.Gamma) *Node
}

// Model is what a model lends to its prior while the loss is built.
type Model struct {
	// Scope holds the prior's own weights.
	Scope net.Scope
	// Inputs is the number of values in one input, and so in a pseudo-input.
	Inputs int
	// Posterior is the model's q at other inputs: [Inputs, K] gives [D, K].
	Posterior func(inputs *Node) dist.Gamma
	// Logits returns the unnormalised log weights [K, rows] that a network of
	// the model's kind gives to K components.
	Logits func(components int) *Node
	// Rule returns the model's cheapest estimator for expectations under q.
	Rule func() dist.Rule
	// Draws returns its Monte-Carlo estimator. A prior needs this one if it could
	// learn to put narrow components on the fixed points of a quadrature.
	Draws func() dist.Rule
}

// Options are the settings of the paper's priors.
type Options struct {
	// Components is K, the number of Gammas that the VAMP priors and vbem-star mix.
	Components int `json:"components"`
	// Shape and Rate define the standard prior.
	Shape float64 `json:"shape"`
	Rate  float64 `json:"rate"`
	// Pace is how many times faster than other weights the components of vbem-star learn; 0 means 1.
	Pace float64 `json:"pace,omitempty"`
}

// Kind is one of the paper's priors.
type Kind struct {
	Name  string // As options and commands spell it.
	Label string // As the paper prints it.
	New   func(Options) Prior
}

// Kinds lists the eight priors in the paper's order.
func Kinds() []Kind {
	vampOf := func(weighted, trained bool) func(Options) Prior {
		return func(o Options) Prior { return vamp{Components: o.Components, Weighted: weighted, Trained: trained} }
	}
	return []Kind{
		{"vap", "VAP", func(Options) Prior { return vap{} }},
		{"standard", "Standard", func(o Options) Prior { return standard{Shape: o.Shape, Rate: o.Rate} }},
		{"vamp", "VAMP", vampOf(false, false)},
		{"vamp-star", "VAMP*", vampOf(false, true)},
		{"xvamp", "xVAMP", vampOf(true, false)},
		{"xvamp-star", "xVAMP*", vampOf(true, true)},
		{"vbem", "VBEM", func(Options) Prior { return vbem{} }},
		{"vbem-star", "VBEM*", func(o Options) Prior { return vbemStar{Components: o.Components, Pace: o.Pace} }},
	}
}
