package dlgm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
)

// Scores are means over images, in nats.
type Scores struct {
	// Bound and Estimate are both of −log p(x). The first is the bound that was
	// trained, and the second is importance-sampled, and tighter.
	Bound, Estimate float64
	// EstimateError is the standard error that comes of refining only some of the images, and otherwise 0.
	EstimateError float64
	// Auxiliary is what the auxiliary models gain. A VGP at 0 has collapsed to mean-field.
	Auxiliary float64
	// Active counts the latent units whose posterior mean varies over the images.
	Active int
}

const (
	// drawsAtOnce is how many draws a call makes.
	drawsAtOnce = 250
	// coarseDraws are those of an image that is not refined. They divide drawsAtOnce, and IWAE's draws divide them.
	coarseDraws = 50
	// activeVariance is the variance over images above which Burda et al. (2016) call a unit active.
	activeVariance = 0.01
)

// Evaluate scores up to e.TestImages of the binary images, from e.Draws each, rounded up to a multiple of 250.
//
// Images differ by tens of nats, but what more draws add to each differs by about one. So where e.Refined
// is set, every image gets 50 draws, and that many random ones get all of them:
//
//	estimate = mean over all images of L₅₀ + mean over the refined ones of (L_Draws − L₅₀)
//
// Its expectation is the mean of L_Draws over all images.
func (m *Model) Evaluate(ctx context.Context, set images.Set, e Evaluation) (Scores, error) {
	set = someOf(set, e.TestImages)
	refined := set
	if e.Refined > 0 {
		refined = someOf(set, e.Refined)
	}
	rng := random.Stream(m.seed, "evaluation")
	fine, err := m.draw(ctx, refined, max(e.Draws, drawsAtOnce), rng)
	if err != nil {
		return Scores{}, err
	}
	scores := Scores{
		Bound: stat.Mean(fine.bound, nil), Estimate: stat.Mean(fine.estimate, nil),
		Auxiliary: stat.Mean(fine.auxiliary, nil), Active: fine.active(),
	}
	if refined.Len() == set.Len() {
		return scores, nil
	}
	coarse, err := m.draw(ctx, set, coarseDraws, rng)
	if err != nil {
		return Scores{}, err
	}
	gain, spread := stat.MeanStdDev(fine.gain, nil)
	scores.Bound, scores.Auxiliary = stat.Mean(coarse.bound, nil), stat.Mean(coarse.auxiliary, nil)
	scores.Estimate = stat.Mean(coarse.estimate, nil) - gain
	scores.EstimateError = stat.StdErr(spread, float64(refined.Len()))
	return scores, nil
}

// someOf picks up to n images at random, since the fixed binarisation's test set is sorted by digit.
func someOf(set images.Set, n int) images.Set {
	if n >= set.Len() {
		return set
	}
	return set.Subset(random.Stream(0, "scored").Perm(set.Len())[:n])
}

// drawn is what the draws of each image gave.
type drawn struct {
	bound, estimate, auxiliary []float64  // As in Scores.
	gain                       []float64  // Of all the draws over coarseDraws.
	means                      *mat.Dense // Of each unit's posterior, [images, units].
}

func (d *drawn) add(logWeights []float64, auxiliary float64, importance int) {
	inGroupsOf := func(draws int) float64 {
		return -stat.Mean(xslices.Map(slices.Collect(slices.Chunk(logWeights, draws)), logMeanExp), nil)
	}
	estimate := -logMeanExp(logWeights)
	d.bound = append(d.bound, inGroupsOf(importance))
	d.estimate = append(d.estimate, estimate)
	d.gain = append(d.gain, inGroupsOf(coarseDraws)-estimate)
	d.auxiliary = append(d.auxiliary, auxiliary)
}

func (d drawn) active() (count int) {
	_, units := d.means.Dims()
	for unit := range units {
		if stat.Variance(mat.Col(nil, unit, d.means), nil) > activeVariance {
			count++
		}
	}
	return count
}

// draw makes coarseDraws for each image, or at least drawsAtOnce.
func (m *Model) draw(ctx context.Context, set images.Set, draws int, rng *rand.Rand) (drawn, error) {
	d, each := m.design, min(draws, drawsAtOnce)
	block, calls := drawsAtOnce/each, (draws+each-1)/each // Images in a call, and calls for an image.
	graph, err := batched.Compile(m.device, m.Weights, d.Values(), block, d.evaluation(each))
	if err != nil {
		return drawn{}, err
	}
	stream := func(int) *rand.Rand { return rng }
	all := drawn{means: mat.NewDense(set.Len(), d.latentUnits(), nil)}
	for first := 0; first < set.Len(); first += block {
		count := min(block, set.Len()-first)
		logWeights, auxiliary := make([][]float64, count), make([]float64, count)
		visit := func(i int, outputs [][]float32, _ *rand.Rand) {
			image, drawnWeights, gained, unitMeans := i%count, outputs[0], outputs[1][0], outputs[2]
			for _, w := range drawnWeights {
				logWeights[image] = append(logWeights[image], float64(w))
			}
			auxiliary[image] += float64(gained) / float64(calls)
			for unit, mean := range unitMeans {
				all.means.RawRowView(first + image)[unit] += float64(mean) / float64(calls)
			}
		}
		pixels := set.Pixels[first*d.Values() : (first+count)*d.Values()]
		if err := graph.Each(ctx, slices.Repeat(pixels, calls), stream, visit); err != nil {
			return drawn{}, err
		}
		for image := range count {
			all.add(logWeights[image], auxiliary[image], d.Importance)
		}
	}
	return all, nil
}

// evaluation gives each image's log weights, and the means over its draws of the auxiliary gain and of each unit.
func (d design) evaluation(draws int) batched.Func {
	return func(s net.Scope, x *Node, from net.Noise) []*Node {
		w, images := d.model().weigh(s, x, draws, from), x.Shape().Dim(1)
		meanOverDraws := func(values *Node) *Node { return ReduceMean(Reshape(values, -1, draws, images), 1) }
		return []*Node{
			Reshape(w.logWeights, draws, images), meanOverDraws(w.auxiliary), meanOverDraws(Concatenate(w.latents, 0)),
		}
	}
}

func (d design) latentUnits() (units int) {
	for _, dims := range d.Latents {
		units += dims * d.stages()
	}
	return units
}

func logMeanExp(x []float64) float64 { return floats.LogSumExp(x) - math.Log(float64(len(x))) }
