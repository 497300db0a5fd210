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

// batchNormRate is the highest learning rate of the methods with batch norm, unless gradients are whitened.
// At 0.003 they send about one image in a hundred to a code far from all others. A batch's own moments rein
// such a code in and the running ones do not, and the decoders are wild out there. docs/autoencoders.md has more.
const batchNormRate = 5e-4

// budget is a size of network and a way to train it, the same for every method.
type budget struct {
	name train.Budget
	// recipe has the layers and, unless published, all that concerns the optimiser.
	recipe Settings
	// pace is how many times faster than other weights a prior's trained components learn. Adam moves
	// a weight by at most the sum of its rates: about 11 in the paper, and under 4 on a laptop. A network
	// makes up for that with many weights, but a component's rate is one weight that has far to go.
	pace float64
	// mostEpochs, if not 0, cuts the steps for a small set, which whitened steps soon learn by heart.
	mostEpochs int
	// published takes each method's own schedule from the paper.
	published bool
}

func (b budget) String() string { return string(b.name) }

var budgets = []budget{
	{name: train.Quick, recipe: Settings{
		Hidden: []int{128, 64}, Codes: 1, Batch: 64, Steps: 800, Rate: 4e-3, Anneal: true, ClipNorm: 1,
	}, pace: 3},
	{name: train.Laptop, recipe: Settings{
		Hidden: paperLayers, Codes: 1, Batch: 128, Steps: 2500, Rate: 3e-3, Anneal: true, ClipNorm: 1,
	}, pace: 3},
	{name: train.Long, recipe: Settings{
		Hidden: paperLayers, Codes: 1, Batch: 256, Steps: 4500, Rate: 3e-3, Cooldown: 0.7, ClipNorm: 1,
		FromMoments: true, Beta2: 0.95, Whiten: true,
	}, pace: 4, mostEpochs: 25},
	{name: train.Paper, recipe: Settings{Hidden: paperLayers, Codes: PredictiveCodes}, published: true},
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
	s := b.recipe
	s.Method, s.Hidden, s.Latent = m.Name, slices.Clone(s.Hidden), paperLatent
	s.PriorOptions = prior.Options{Components: m.prior.components, Shape: priorShape, Rate: priorRate}
	if b.published {
		epoch := schedule.BatchesPerEpoch(images, m.paper.batch)
		s.Batch, s.Steps = m.paper.batch, m.paper.epochs*epoch
		s.Rate, s.ClipValue = m.paper.rate, m.paper.clip
		s.CheckEvery, s.Patience, s.MinDelta = epoch, m.paper.patience, m.paper.minDelta
		return s
	}
	const fewestBetweenChecks = 100
	epoch := schedule.BatchesPerEpoch(images, s.Batch)
	s.CheckEvery = max(fewestBetweenChecks, epoch)
	if b.mostEpochs > 0 {
		s.Steps, s.CheckEvery = min(s.Steps, b.mostEpochs*epoch), epoch
	}
	if m.batchNorm && !s.Whiten {
		s.Rate = min(s.Rate, batchNormRate)
	}
	if m.prior.trained {
		s.PriorOptions.Pace = b.pace
	}
	return s
}
