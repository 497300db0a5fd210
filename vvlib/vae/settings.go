// Package vae holds the paper's seventeen variational autoencoders.
//
// [Fit] learns from a set of images. The [Model] reconstructs images with their
// uncertainty, scores them, fills in masked pixels and draws new ones.
package vae

import (
	"fmt"

	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/train"
)

// Settings describe a model and its training. Start from Defaults.
type Settings struct {
	Method string `json:"method"`
	// Hidden are the encoder's layers, which every decoder mirrors.
	Hidden []int `json:"hidden"`
	Latent int   `json:"latent"`
	// Posterior is one of Posteriors, or empty for the paper's Normal.
	Posterior string `json:"posterior,omitempty"`

	// PriorOptions configure the prior of a V3AE or of map, unless Prior replaces a V3AE's.
	PriorOptions prior.Options `json:"prior"`
	Prior        prior.Prior   `json:"-"`

	// Codes is the number drawn for each image in training and in its checks.
	// Predictions always mix PredictiveCodes.
	Codes int `json:"codes"`
	Batch int `json:"batch"`
	Steps int `json:"steps"`

	Rate float64 `json:"rate"`
	// Anneal warms the rate up and then lets it decay; see train.Annealed.
	Anneal    bool    `json:"anneal"`
	ClipValue float64 `json:"clip_value"`
	ClipNorm  float64 `json:"clip_norm"`

	// The held-out images are scored every CheckEvery steps. Training stops after
	// Patience checks in a row that gain no more than MinDelta; 0 never stops.
	CheckEvery int     `json:"check_every"`
	Patience   int     `json:"patience"`
	MinDelta   float64 `json:"min_delta"`
}

// PredictiveCodes is the number of components in the posterior predictive.
const PredictiveCodes = 20

// Defaults returns a method's settings under a budget, for that many training images.
func Defaults(method string, budget train.Budget, images int) (Settings, error) {
	m, err := MethodNamed(method)
	if err != nil {
		return Settings{}, err
	}
	s := Settings{
		Method: m.Name, Hidden: []int{512, 256, 128}, Latent: 25,
		PriorOptions: prior.Options{Components: m.components, Shape: 3, Rate: 0.002},
	}
	switch budget {
	case train.Paper:
		p := m.paper
		s.Codes, s.Batch, s.Rate, s.ClipValue = PredictiveCodes, p.batch, p.rate, p.clip
		s.CheckEvery = train.BatchesPerEpoch(images, s.Batch)
		s.Steps, s.Patience, s.MinDelta = p.epochs*s.CheckEvery, p.patience, p.minDelta
		return s, nil
	case train.Laptop:
		s.Batch, s.Steps, s.Rate = 128, 2500, 3e-3
	case train.Quick:
		s.Hidden, s.Batch, s.Steps, s.Rate = []int{128, 64}, 64, 800, 4e-3
	default:
		return s, fmt.Errorf("unknown budget %q; choose from quick, laptop, paper", budget)
	}
	s.Codes, s.Anneal, s.ClipNorm = 1, true, 1
	// Adam moves a weight by at most the sum of its rates: about 11 in the paper, and under 4 here.
	// A network makes up for that with many weights, but a component's rate is one weight that has far to go.
	if m.Name == "v3ae-vbem-star" {
		s.PriorOptions.Pace = 3
	}
	s.CheckEvery = max(100, train.BatchesPerEpoch(images, s.Batch))
	return s, nil
}

// validate guards a stored model's settings too, since they size its graphs.
func (s Settings) validate() error {
	const widest = 8192
	for _, n := range append([]int{s.Latent, s.Codes, s.Batch}, s.Hidden...) {
		if n < 1 || n > widest {
			return fmt.Errorf("the latent size (%d), codes (%d), batch (%d) and layers %v must each be from 1 to %d", s.Latent, s.Codes, s.Batch, s.Hidden, widest)
		}
	}
	if !(s.Rate > 0) || s.Steps < 2 || s.CheckEvery < 1 {
		return fmt.Errorf("the rate (%g) and the steps between checks (%d) must be positive, and the steps (%d) at least 2", s.Rate, s.CheckEvery, s.Steps)
	}
	return nil
}
