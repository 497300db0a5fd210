package vae

import (
	"fmt"
	"slices"

	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/train"
)

// What the paper gives every method on Fashion-MNIST.
const (
	paperLatent = 25
	// The prior Gamma(3, 0.002) has its mode at a pixel variance of 0.001.
	priorShape, priorRate = 3, 0.002
)

var paperLayers = []int{512, 256, 128}

// budget is a size of network and a length of training, the same for every method.
type budget struct {
	name   train.Budget
	hidden []int
	// published takes each method's own schedule from the paper, in place of the fields below.
	published    bool
	batch, steps int
	rate         float64
}

func (b budget) String() string { return string(b.name) }

var budgets = []budget{
	{name: train.Quick, hidden: []int{128, 64}, batch: 64, steps: 800, rate: 4e-3},
	{name: train.Laptop, hidden: paperLayers, batch: 128, steps: 2500, rate: 3e-3},
	{name: train.Paper, hidden: paperLayers, published: true},
}

func budgetNamed(name train.Budget) (budget, error) {
	i := slices.IndexFunc(budgets, func(b budget) bool { return b.name == name })
	if i < 0 {
		return budget{}, fmt.Errorf("unknown budget %q; choose from %s", name, listed(budgets))
	}
	return budgets[i], nil
}

// settings are those of a method, for that many training images.
func (b budget) settings(m Method, images int) Settings {
	s := Settings{
		Method: m.Name, Hidden: slices.Clone(b.hidden), Latent: paperLatent,
		PriorOptions: prior.Options{Components: m.prior.components, Shape: priorShape, Rate: priorRate},
	}
	if b.published {
		epoch := schedule.BatchesPerEpoch(images, m.paper.batch)
		s.Codes, s.Batch, s.Steps = PredictiveCodes, m.paper.batch, m.paper.epochs*epoch
		s.Rate, s.ClipValue = m.paper.rate, m.paper.clip
		s.CheckEvery, s.Patience, s.MinDelta = epoch, m.paper.patience, m.paper.minDelta
		return s
	}
	const fewestBetweenChecks = 100
	s.Codes, s.Batch, s.Steps = 1, b.batch, b.steps
	s.Rate, s.Anneal, s.ClipNorm = b.rate, true, 1
	s.CheckEvery = max(fewestBetweenChecks, schedule.BatchesPerEpoch(images, b.batch))
	if m.prior.trained {
		// Adam moves a weight by at most the sum of its rates: about 11 in the paper, and under 4 here.
		// A network makes up for that with many weights, but a component's rate is one weight that has far to go.
		s.PriorOptions.Pace = 3
	}
	return s
}
