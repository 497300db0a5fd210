package vae

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// blockImages have 320 columns, enough for fast products and few enough for the cache.
const blockImages = 16

// Model is a fitted autoencoder. It is safe for concurrent use, and the garbage
// collector releases it.
type Model struct {
	description description
	learner     learner
	weights     net.Weights
	device      compute.Backend
	// Each graph is compiled when it is first needed.
	posterior, chain, prior func() (*batched.Graph, error)
}

// description is all of a model but its weights.
type description struct {
	Settings  Settings    `json:"settings"`
	Size      images.Size `json:"size"`
	Training  Training    `json:"training"`
	CodePrior *codePrior  `json:"code_prior,omitempty"`
}

// Training records how a model was fitted.
type Training struct {
	Seed          uint64           `json:"seed"`
	Backend       string           `json:"backend"`
	Images        int              `json:"images"`
	HeldOutImages int              `json:"held_out_images"`
	Stop          train.StopReason `json:"stop"`
	Steps         int              `json:"steps"`
	// Best is the check whose weights were kept. Its score is the held-out log
	// density with the codes of training, which is lower than with PredictiveCodes.
	Best train.Check `json:"best"`
	// PeakScore is the highest score of any check, which exceeds Best's by at most MinDelta. It is not stored.
	PeakScore float64 `json:"-"`
}

// String describes the fit in a sentence.
func (t Training) String() string {
	trained := fmt.Sprintf("trained on %d images for %d steps (%s) on %s", t.Images, t.Steps, t.Stop, t.Backend)
	return fmt.Sprintf("%s; kept step %d, whose LL on the %d held-out images is %.1f",
		trained, t.Best.Step, t.HeldOutImages, t.Best.Score)
}

// newModel keeps only the weights that predictions use. So no pseudo-image, which
// may be one of the user's own, is ever stored.
func newModel(device compute.Backend, d description, weights net.Weights) (*Model, error) {
	d.Settings.Prior = nil
	if err := d.Size.Validate(); err != nil {
		return nil, err
	}
	if !d.CodePrior.fits(d.Settings.Latent) {
		return nil, errors.New("the model is damaged: its prior does not fit its codes")
	}
	values := d.Size.Values()
	l, err := newLearner(d.Settings, values)
	if err != nil {
		return nil, err
	}
	reconstruct := func(codes int) batched.Func {
		return func(s net.Scope, x *Node, from net.Noise) []*Node {
			p := l.reconstruct(s, x, codes, from)
			return append(p.summaryOutputs(x.Shape().Dim(1)), InsertAxes(p.logDensity(x), 0))
		}
	}
	_, specs, err := batched.Declare(device, values, 1, reconstruct(1))
	if err != nil {
		return nil, fmt.Errorf("building the model: %w", err)
	}
	m := &Model{description: d, learner: l, weights: net.Weights{}, device: device}
	for _, spec := range specs {
		m.weights[spec.Name], err = spec.In(weights)
		if err != nil {
			return nil, err
		}
	}

	lazily := func(width, block int, build batched.Func) func() (*batched.Graph, error) {
		return sync.OnceValues(func() (*batched.Graph, error) {
			return batched.Compile(device, m.weights, width, block, build)
		})
	}
	m.posterior = lazily(values, blockImages, reconstruct(PredictiveCodes))
	m.chain = lazily(values, blockImages*chainsPerImage, func(s net.Scope, x *Node, from net.Noise) []*Node {
		return l.reconstruct(s, x, 1, from).summaryOutputs(x.Shape().Dim(1))
	})
	m.prior = lazily(d.Settings.Latent, 64, func(s net.Scope, z *Node, from net.Noise) []*Node {
		return l.generate(s, z, from).summaryOutputs(z.Shape().Dim(1))
	})
	return m, nil
}

// Method is the name of the model's method.
func (m *Model) Method() string { return m.description.Settings.Method }

// Size is the size of the model's images.
func (m *Model) Size() images.Size { return m.description.Size }

// Training says how the model was fitted.
func (m *Model) Training() Training { return m.description.Training }

// accept checks a set, and turns grey images to colour for a model in colour.
func (m *Model) accept(set images.Set) (images.Set, error) {
	if err := set.Validate(); err != nil {
		return set, err
	}
	set, err := set.As(m.Size())
	if err != nil {
		return set, fmt.Errorf("%w as the model does", err)
	}
	return set, nil
}
