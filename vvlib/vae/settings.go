// Package vae holds the paper's seventeen variational autoencoders.
//
// [Fit] learns from a set of images. The [Model] reconstructs images with their
// uncertainty, scores them, fills in masked pixels and draws new ones.
//
// A study that must choose its own split and backend takes [Options.Settings], and calls [Settings.Fit].
package vae

import (
	"fmt"

	"github.com/vv/vv/vvlib/prior"
)

// Settings describe a model and its training in full. Start from [Options.Settings]:
// the defaults are those of a budget, and no zero stands for one.
type Settings struct {
	// Method is the Name of one of Methods.
	Method string `json:"method"`
	// Hidden are the widths of the encoder's layers, which every decoder mirrors.
	Hidden []int `json:"hidden"`
	// Latent is the size of a code. A larger one gives sharper reconstructions.
	Latent int `json:"latent"`
	// Posterior is one of the method's Posteriors, or empty for the paper's Normal.
	Posterior string `json:"posterior,omitempty"`

	// PriorOptions configure the prior of a V3AE or of map.
	PriorOptions prior.Options `json:"prior"`
	// Prior, if not nil, replaces a V3AE's. It is not stored.
	Prior prior.Prior `json:"-"`

	// Codes is the number drawn for each image in training and in its checks, and
	// multiplies the decoders' work. Predictions always mix PredictiveCodes.
	Codes int `json:"codes"`
	// Batch is the number of images in a step.
	Batch int `json:"batch"`
	// Steps is the most updates that training makes.
	Steps int `json:"steps"`

	// Rate is Adam's learning rate, or its peak if it is annealed.
	Rate float64 `json:"rate"`
	// Anneal warms the rate up and then lets it decay along a cosine. Without it or Cooldown the rate is constant.
	Anneal bool `json:"anneal"`
	// Cooldown, if not 0, warms the rate up, holds it, and lets it fall in a straight line over this share of the steps.
	Cooldown float64 `json:"cooldown,omitempty"`
	// FromMoments starts each pixel at its mean and variance over the training images, and
	// takes that mean from what the encoder sees. Otherwise all biases start at 0, as in the paper.
	FromMoments bool `json:"from_moments,omitempty"`
	// Beta2 is the decay of Adam's mean squared gradient; 0 means 0.999.
	Beta2 float64 `json:"beta2,omitempty"`
	// Whiten trains with whitened gradients and Nesterov's momentum, which take a higher Rate; see train.Problem.
	Whiten bool `json:"whiten,omitempty"`
	// ClipValue limits each element of the gradient; 0 is no limit.
	ClipValue float64 `json:"clip_value"`
	// ClipNorm limits the gradient's length; 0 is no limit.
	ClipNorm float64 `json:"clip_norm"`

	// CheckEvery is the number of steps between scores of the held-out images.
	CheckEvery int `json:"check_every"`
	// Patience is how many checks in a row may fail to improve before training stops; 0 never stops.
	Patience int `json:"patience"`
	// MinDelta is the gain, in nats an image, that a check must exceed to count as an improvement.
	MinDelta float64 `json:"min_delta"`
}

// validate guards a stored model's settings too, since they size its graphs.
func (s Settings) validate() error {
	const widest = 8192
	for _, n := range append([]int{s.Latent, s.Codes, s.Batch}, s.Hidden...) {
		if n < 1 || n > widest {
			return fmt.Errorf("the latent size (%d), codes (%d), batch (%d) and layers %v must each be from 1 to %d",
				s.Latent, s.Codes, s.Batch, s.Hidden, widest)
		}
	}
	if !(s.Rate > 0) || s.Steps < 2 || s.CheckEvery < 1 {
		return fmt.Errorf("the rate (%g) and the steps between checks (%d) must be positive, and the steps (%d) at least 2",
			s.Rate, s.CheckEvery, s.Steps)
	}
	return nil
}
