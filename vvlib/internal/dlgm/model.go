package dlgm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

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

// Scores are means over images, in nats.
type Scores struct {
	// Bound and Estimate are both of −log p(x). The first is the bound that was
	// trained, and the second is importance-sampled, and tighter.
	Bound, Estimate float64
	// Auxiliary is what the auxiliary models gain. A VGP at 0 has collapsed to mean-field.
	Auxiliary float64
	// Active counts the latent units whose posterior mean varies over the images.
	Active int
}

const (
	// drawsAtOnce is how many of one image's draws a call makes.
	drawsAtOnce = 250
	// activeVariance is the variance over images above which Burda et al. (2016) call a unit active.
	activeVariance = 0.01
)

// Evaluate scores binary images, from a number of draws each that is rounded up to a multiple of 250.
func (m *Model) Evaluate(ctx context.Context, set images.Set, draws int) (Scores, error) {
	d := m.design
	graph, err := batched.Compile(m.device, m.Weights, d.Values(), 1, d.evaluation)
	if err != nil {
		return Scores{}, err
	}
	rng := random.Stream(m.seed, "evaluation")
	stream := func(int) *rand.Rand { return rng }
	calls := (draws + drawsAtOnce - 1) / drawsAtOnce
	share := 1 / float64(set.Len())

	var scores Scores
	means := mat.NewDense(set.Len(), d.latentUnits(), nil) // Of each unit's posterior.
	for i := range set.Len() {
		var logWeights []float64
		err := graph.Each(ctx, slices.Repeat(set.At(i), calls), stream, func(_ int, outputs [][]float32, _ *rand.Rand) {
			drawnWeights, auxiliary, unitMeans := outputs[0], outputs[1][0], outputs[2]
			for _, w := range drawnWeights {
				logWeights = append(logWeights, float64(w))
			}
			scores.Auxiliary += share * float64(auxiliary) / float64(calls)
			for unit, mean := range unitMeans {
				means.RawRowView(i)[unit] += float64(mean) / float64(calls)
			}
		})
		if err != nil {
			return Scores{}, err
		}
		groups := slices.Collect(slices.Chunk(logWeights, d.Importance))
		scores.Bound -= share * stat.Mean(xslices.Map(groups, logMeanExp), nil)
		scores.Estimate -= share * logMeanExp(logWeights)
	}
	for unit := range d.latentUnits() {
		if stat.Variance(mat.Col(nil, unit, means), nil) > activeVariance {
			scores.Active++
		}
	}
	return scores, nil
}

// evaluation gives one image's log weights, and the means over those draws of the auxiliary gain and of each unit.
func (d design) evaluation(s net.Scope, x *Node, from net.Noise) []*Node {
	w := d.model().weigh(s, x, drawsAtOnce, from)
	units := Concatenate(w.latents, 0) // [units, draws]
	return []*Node{w.logWeights, ReduceAllMean(w.auxiliary), ReduceMean(units, 1)}
}

// stages is the number of steps in which an image is made: DRAW's glimpses, and otherwise one.
func (d design) stages() int { return max(1, d.Glimpses) }

func (d design) latentUnits() (units int) {
	for _, dims := range d.Latents {
		units += dims * d.stages()
	}
	return units
}

func logMeanExp(x []float64) float64 { return floats.LogSumExp(x) - math.Log(float64(len(x))) }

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
