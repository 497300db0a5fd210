package dlgm

import (
	"context"
	"math/rand/v2"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Model is a trained model.
type Model struct {
	train.Report
	design design
	device compute.Backend
	seed   uint64
}

// stages is the number of steps in which an image is made: DRAW's glimpses, and otherwise one.
func (d design) stages() int { return max(1, d.Glimpses) }

// Sample gives the pixel probabilities of n new images: one set for each of DRAW's glimpses, and otherwise just one.
func (m *Model) Sample(ctx context.Context, n int) ([]images.Set, error) {
	d := m.design
	graph, err := batched.Compile(m.device, m.Weights, 1, n, func(s net.Scope, _ *Node, from net.Noise) []*Node {
		return xslices.Map(d.model().generate(s, n, from), Sigmoid)
	})
	if err != nil {
		return nil, err
	}
	stages := make([]images.Set, d.stages())
	for stage := range stages {
		stages[stage] = images.New(d.Size, n)
	}
	rng := random.Stream(m.seed, "samples")
	stream := func(int) *rand.Rand { return rng }
	unused := make([]float32, n) // The graph reads only its noise.
	return stages, graph.Each(ctx, unused, stream, func(i int, outputs [][]float32, _ *rand.Rand) {
		for stage, pixels := range outputs {
			copy(stages[stage].At(i), pixels)
		}
	})
}
