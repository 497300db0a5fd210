// Package dlgm holds the models of binary images on which the VGP is compared
// with other inference: deep latent Gaussian models, and DRAW.
package dlgm

import (
	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/net"
)

// Settings describe a model and its training. Start from Defaults: budget.go has their values.
type Settings struct {
	// Method is one of Methods.
	Method string `json:"method"`
	// Units is the width of the layers next to the image. Those between two stochastic layers have half.
	Units int `json:"units"`
	// Activation is that of the encoders' and decoders' hidden layers.
	Activation net.Activation `json:"activation"`
	// Latents are the sizes of the stochastic layers, from the image up. DRAW has one, for each glimpse.
	Latents []int `json:"latents"`

	Importance int `json:"importance"`  // Draws in the bound that is trained; 1 is the ELBO.
	FlowLength int `json:"flow_length"` // Planar maps in a flow.
	Leapfrogs  int `json:"leapfrogs"`   // Steps of HVI.
	Points     int `json:"points"`      // The VGP's m, the size of its variational data.
	Inputs     int `json:"inputs"`      // The VGP's c, the size of ξ; 0 means d, that of its layer.
	// Auxiliary are the hidden layers of the auxiliary model r of the VGP and of HVI; nil means one of half the Units.
	Auxiliary []int `json:"auxiliary,omitempty"`

	Glimpses int `json:"glimpses,omitempty"` // DRAW's steps.
	Read     int `json:"read,omitempty"`     // The side of the patch that DRAW reads.
	Write    int `json:"write,omitempty"`    // The side of the patch that DRAW writes.

	// Dynamic draws each training pixel anew, with its value as the probability.
	Dynamic bool    `json:"dynamic"`
	Batch   int     `json:"batch"` // Images in a step.
	Steps   int     `json:"steps"` // Updates in all.
	Rate    float64 `json:"rate"`  // The peak of Adam's learning rate; see schedule.Annealed.
	// Cooldown, if not 0, is the share of the steps over which the rate falls; see schedule.CooledDown.
	Cooldown float64 `json:"cooldown,omitempty"`
	// Whiten trains with whitened gradients and Nesterov's momentum, and Beta2 and Decay are Adam's; see train.Problem.
	Whiten bool    `json:"whiten,omitempty"`
	Beta2  float64 `json:"beta2,omitempty"`
	Decay  float64 `json:"decay,omitempty"`
	// WarmUp is the share of the steps over which all of the bound but log p(x|z) is faded in,
	// so that the prior does not switch units off before the decoder has a use for them.
	WarmUp float64 `json:"warm_up"`

	// Start, if not nil, is a model with the same networks that is trained first. This one goes on from its weights.
	Start *Settings `json:"start,omitempty"`
}

func (s Settings) auxiliaryLayers() []int {
	if s.Auxiliary == nil {
		return []int{s.Units / 2}
	}
	return s.Auxiliary
}

// Evaluation is how much work goes into scoring a model.
type Evaluation struct {
	Draws      int // Importance samples for each test image.
	TestImages int // The most test images that are scored.
	// Refined, if not 0, is how many of the test images get all of the Draws; see Model.Evaluate.
	Refined int `json:",omitempty"`
	// HeldOutImages is the most images that a check sees during training.
	HeldOutImages int `json:"-"`
}

// Work estimates training on images of that size, by the two layers next to the image.
func (s Settings) Work(size images.Size) backend.Work {
	return backend.Work{Weights: 2 * size.Values() * s.Units, Rows: s.Batch * s.Importance, Steps: s.Steps}
}
