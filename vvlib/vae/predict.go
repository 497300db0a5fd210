package vae

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/predictive"
)

// Prediction is a belief about every pixel of some images. Its values are not clamped to [0, 1].
type Prediction struct {
	Mean, Std images.Set
	// Sample is one true draw of each image, with the pixels' noise in it.
	Sample images.Set
}

func newPrediction(size images.Size, n int) Prediction {
	return Prediction{images.New(size, n), images.New(size, n), images.New(size, n)}
}

// The outputs of a summary, and the one that a reconstruction adds.
const (
	meanOutput = iota
	varianceOutput
	firstMeanOutput
	firstVarianceOutput
	firstFreedomOutput
	logDensityOutput
)

// summary gives each image's moments, and its first component, which is as random as any.
func (p pixels) summary(images int) []*Node {
	mean, variance := p.moments(images)
	first := func(x *Node) *Node { return Slice(x, AxisRange(), AxisRange(0, images)) }
	freedom := p.freedom
	if freedom == nil {
		freedom = ZerosLike(mean)
	}
	return []*Node{mean, variance, first(p.mean), first(p.variance), first(freedom)}
}

// set fills in image i from a summary.
func (p Prediction) set(i int, summary [][]float32, rng *rand.Rand) {
	copy(p.Mean.At(i), summary[meanOutput])
	std, sample := p.Std.At(i), p.Sample.At(i)
	for j, variance := range summary[varianceOutput] {
		std[j] = float32(math.Sqrt(float64(variance)))
		mean, own, nu := float64(summary[firstMeanOutput][j]), float64(summary[firstVarianceOutput][j]), float64(summary[firstFreedomOutput][j])
		if nu == 0 {
			sample[j] = float32(predictive.Normal{Loc: mean, Scale: math.Sqrt(own)}.Sample(rng))
		} else {
			sample[j] = float32(predictive.StudentT{Nu: nu, Loc: mean, Scale: math.Sqrt(own * (nu - 2) / nu)}.Sample(rng))
		}
	}
}

// streamOf gives an image noise that depends on nothing but its values and the model.
func (m *Model) streamOf(values []float32) *rand.Rand {
	key := make([]byte, 0, 4*len(values))
	for _, v := range values {
		key = binary.LittleEndian.AppendUint32(key, math.Float32bits(v))
	}
	return random.Stream(m.Training().Seed, string(key))
}

func (m *Model) eachPosterior(ctx context.Context, set images.Set, visit func(i int, outputs [][]float32, rng *rand.Rand)) error {
	graph, err := m.posterior()
	if err != nil {
		return err
	}
	return graph.Each(ctx, set.Pixels, func(i int) *rand.Rand { return m.streamOf(set.At(i)) }, visit)
}

// Reconstruct gives each image's posterior predictive: the equal mixture over
// PredictiveCodes codes drawn from q(z|x). An image comes out the same alone as in any set.
func (m *Model) Reconstruct(ctx context.Context, set images.Set) (Prediction, error) {
	set, err := m.accept(set)
	if err != nil {
		return Prediction{}, err
	}
	p := newPrediction(set.Size, set.Len())
	return p, m.eachPosterior(ctx, set, p.set)
}

// Score gives each image's log density under its posterior predictive, in nats.
// It is low for images unlike the training set. It is not log p(x), nor a bound on it.
func (m *Model) Score(ctx context.Context, set images.Set) ([]float64, error) {
	set, err := m.accept(set)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, set.Len())
	return scores, m.eachPosterior(ctx, set, func(i int, outputs [][]float32, _ *rand.Rand) {
		scores[i] = float64(outputs[logDensityOutput][0])
	})
}

// Check runs the paper's seven checks, in memory that does not grow with the set.
func (m *Model) Check(ctx context.Context, set images.Set) (check.Scores, error) {
	set, err := m.accept(set)
	if err != nil {
		return check.Scores{}, err
	}
	if set.Len() == 0 {
		return check.Scores{}, fmt.Errorf("%s has no images to check", set.Source)
	}
	tally, one := check.NewTally(0), newPrediction(set.Size, 1)
	err = m.eachPosterior(ctx, set, func(i int, outputs [][]float32, rng *rand.Rand) {
		one.set(0, outputs, rng)
		tally.AddImage(float64(outputs[logDensityOutput][0]), one.Mean.Pixels, one.Std.Pixels, one.Sample.Pixels, set.At(i))
	})
	return tally.Scores(), err
}

// Sample draws n codes from the prior, and gives the pixels of each. The prior of a
// model from Fit is the Normal that best fits its training codes, and otherwise N(0, I).
func (m *Model) Sample(ctx context.Context, n int, seed uint64) (Prediction, error) {
	if most := images.MaxTotal / 4 / m.Size().Values(); n < 1 || n > most {
		return Prediction{}, fmt.Errorf("the number of images must be from 1 to %d, not %d", most, n)
	}
	graph, err := m.prior()
	if err != nil {
		return Prediction{}, err
	}
	rng, codes := random.Stream(seed, "codes"), make([]float32, n*m.description.Settings.Latent)
	for code := range slices.Chunk(codes, m.description.Settings.Latent) {
		m.description.CodePrior.draw(code, rng)
	}
	p := newPrediction(m.Size(), n)
	return p, graph.Each(ctx, codes, func(i int) *rand.Rand { return random.Stream(seed, fmt.Sprint("pixels", i)) }, p.set)
}
