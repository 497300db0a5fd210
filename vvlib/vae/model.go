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

// Model is a fitted autoencoder. It is safe for concurrent use, and the garbage
// collector releases it.
type Model struct {
	description description
	learner     learner
	weights     net.Weights
	device      compute.Backend
	// Each graph is compiled when it is first needed.
	posterior, chain, prior, encoder, inspector func() (*batched.Graph, error)
}

// description is all of a model but its weights.
type description struct {
	Settings  Settings    `json:"settings"`
	Size      images.Size `json:"size"`
	Training  Training    `json:"training"`
	CodePrior *normal     `json:"code_prior,omitempty"` // Nil is N(0, I).
	Usual     *usual      `json:"usual,omitempty"`      // Nil in a model without an anomaly score.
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

// validate guards a stored description, before its numbers size anything.
func (d description) validate() error {
	if err := d.Size.Validate(); err != nil {
		return err
	}
	if d.CodePrior != nil && !d.CodePrior.hasDims(d.Settings.Latent) {
		return errors.New("the model is damaged: its prior does not fit its codes")
	}
	if d.Usual != nil && (d.CodePrior == nil || !d.Usual.Measures.hasDims(len(measures))) {
		return errors.New("the model is damaged: its anomaly score is incomplete")
	}
	return nil
}

// newModel keeps only the weights that predictions use. So no pseudo-image, which
// may be one of the user's own, is ever stored.
func newModel(device compute.Backend, d description, weights net.Weights) (*Model, error) {
	d.Settings.Prior = nil
	if err := d.validate(); err != nil {
		return nil, err
	}
	values := d.Size.Values()
	l, err := newLearner(d.Settings, values, nil)
	if err != nil {
		return nil, err
	}
	m := &Model{description: d, learner: l, weights: net.Weights{}, device: device}
	_, specs, err := batched.Declare(device, values, 1, m.reconstructing(1))
	if err != nil {
		return nil, fmt.Errorf("building the model: %w", err)
	}
	for _, spec := range specs {
		m.weights[spec.Name], err = spec.In(weights)
		if err != nil {
			return nil, err
		}
	}

	lazily := func(width, block int, build batched.Func) func() (*batched.Graph, error) {
		return sync.OnceValues(func() (*batched.Graph, error) { return m.compile(width, block, build) })
	}
	block := blockImages(d.Size)
	const oneCodeBlocks = 4 // With one code for each, more images make a call.
	m.posterior = lazily(values, block, m.reconstructing(PredictiveCodes))
	m.chain = lazily(values, block*chainsPerImage, m.stepping)
	m.prior = lazily(d.Settings.Latent, block*oneCodeBlocks, m.generating)
	m.encoder = lazily(values, block*oneCodeBlocks, encoding(l.meanCode))
	m.inspector = lazily(values, block*oneCodeBlocks, m.inspecting)
	return m, nil
}

func (m *Model) compile(width, block int, build batched.Func) (*batched.Graph, error) {
	return batched.Compile(m.device, m.weights, width, block, build)
}

// reconstructing gives the summary of a mixture over that many codes, and then its log density.
func (m *Model) reconstructing(codes int) batched.Func {
	return func(s net.Scope, x *Node, from net.Noise) []*Node {
		p := m.learner.reconstruct(s, x, codes, from)
		return append(p.summaryOutputs(x.Shape().Dim(1)), InsertAxes(p.logDensity(x), 0))
	}
}

// stepping gives the summary for one code.
func (m *Model) stepping(s net.Scope, x *Node, from net.Noise) []*Node {
	return m.learner.reconstruct(s, x, 1, from).summaryOutputs(x.Shape().Dim(1))
}

// generating gives the summary of codes z.
func (m *Model) generating(s net.Scope, z *Node, from net.Noise) []*Node {
	return m.learner.generate(s, z, from).summaryOutputs(z.Shape().Dim(1))
}

// inspecting gives the summary at the mean code, and then that code.
func (m *Model) inspecting(s net.Scope, x *Node, from net.Noise) []*Node {
	z := m.learner.meanCode(s, x, from)
	return append(m.generating(s, z, from), z)
}

// Method is the name of the model's method.
func (m *Model) Method() string { return m.description.Settings.Method }

// Size is the size of the model's images.
func (m *Model) Size() images.Size { return m.description.Size }

// Training says how the model was fitted.
func (m *Model) Training() Training { return m.description.Training }
