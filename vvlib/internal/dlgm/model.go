package dlgm

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/infer"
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

// Scores are means over images, in nats.
type Scores struct {
	// Bound and Estimate are both of −log p(x). The first is the bound that was
	// trained, and the second is importance-sampled, and tighter.
	Bound, Estimate float64
	// Auxiliary is what the auxiliary models gain. A VGP at 0 has collapsed to mean-field.
	Auxiliary float64
	// Active counts the latent units whose posterior mean has a variance above 0.01 over the images.
	Active int
}

// drawsAtOnce is how many of one image's draws a call makes.
const drawsAtOnce = 250

// Evaluate scores binary images, from a number of draws each that is rounded up to a multiple of 250.
func (m *Model) Evaluate(ctx context.Context, set images.Set, draws int) (Scores, error) {
	d := m.design
	graph, err := batched.Compile(m.device, m.Weights, d.Values(), 1, func(s net.Scope, x *Node, from net.Noise) []*Node {
		w := d.model().weigh(s, x, drawsAtOnce, from)
		return []*Node{w.logWeights, ReduceAllMean(w.auxiliary), ReduceMean(Concatenate(w.latents, 0), 1)}
	})
	if err != nil {
		return Scores{}, err
	}
	var scores Scores
	var means [][]float64 // Of each unit, for each image.
	rng, calls, share := random.Stream(m.seed, "evaluation"), (draws+drawsAtOnce-1)/drawsAtOnce, 1/float64(set.Len())
	for i := range set.Len() {
		var logWeights []float64
		err := graph.Each(ctx, slices.Repeat(set.At(i), calls), func(int) *rand.Rand { return rng }, func(_ int, out [][]float32, _ *rand.Rand) {
			for _, w := range out[0] {
				logWeights = append(logWeights, float64(w))
			}
			scores.Auxiliary += share * float64(out[1][0]) / float64(calls)
			for unit, mean := range out[2] {
				if unit == len(means) {
					means = append(means, make([]float64, set.Len()))
				}
				means[unit][i] += float64(mean) / float64(calls)
			}
		})
		if err != nil {
			return Scores{}, err
		}
		scores.Estimate -= share * infer.EvidenceOf(logWeights).Estimate
		groups := slices.Collect(slices.Chunk(logWeights, d.Importance))
		scores.Bound -= share * stat.Mean(xslices.Map(groups, func(w []float64) float64 { return infer.EvidenceOf(w).Estimate }), nil)
	}
	for _, unit := range means {
		if stat.Variance(unit, nil) > 0.01 {
			scores.Active++
		}
	}
	return scores, nil
}

// Sample gives the pixel probabilities of n new images: one set for each of DRAW's glimpses, and otherwise just one.
func (m *Model) Sample(ctx context.Context, n int) ([]images.Set, error) {
	d := m.design
	graph, err := batched.Compile(m.device, m.Weights, 1, n, func(s net.Scope, _ *Node, from net.Noise) []*Node {
		return xslices.Map(d.model().generate(s, n, from), Sigmoid)
	})
	if err != nil {
		return nil, err
	}
	rng, stages := random.Stream(m.seed, "samples"), make([]images.Set, max(1, d.Glimpses))
	return stages, graph.Each(ctx, make([]float32, n), func(int) *rand.Rand { return rng }, func(_ int, out [][]float32, _ *rand.Rand) {
		for stage, pixels := range out {
			stages[stage].Size, stages[stage].Pixels = d.Size, append(stages[stage].Pixels, pixels...)
		}
	})
}
