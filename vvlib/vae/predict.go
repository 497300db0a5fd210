package vae

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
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

// reconstruction is one image's posterior predictive.
type reconstruction struct {
	summary[[]float32]
	logDensity float64    // Of the image itself.
	rng        *rand.Rand // The image's own stream.
}

// streamOf gives an image noise that depends on nothing but its values and the model.
func (m *Model) streamOf(values []float32) *rand.Rand {
	key := make([]byte, 0, 4*len(values))
	for _, v := range values {
		key = binary.LittleEndian.AppendUint32(key, math.Float32bits(v))
	}
	return random.Stream(m.Training().Seed, string(key))
}

func (m *Model) streamsOf(set images.Set) func(i int) *rand.Rand {
	return func(i int) *rand.Rand { return m.streamOf(set.At(i)) }
}

// eachReconstruction visits the images of an accepted set in order.
func (m *Model) eachReconstruction(ctx context.Context, set images.Set, visit func(i int, r reconstruction)) error {
	graph, err := m.posterior()
	if err != nil {
		return err
	}
	return graph.Each(ctx, set.Pixels, m.streamsOf(set), func(i int, outputs [][]float32, rng *rand.Rand) {
		summary, rest := summaryOf(outputs)
		visit(i, reconstruction{summary, float64(rest[0][0]), rng})
	})
}

// Reconstruct gives each image's posterior predictive: the equal mixture over
// PredictiveCodes codes drawn from q(z|x). An image comes out the same alone as in any set.
func (m *Model) Reconstruct(ctx context.Context, set images.Set) (Prediction, error) {
	set, err := m.accept(set)
	if err != nil {
		return Prediction{}, err
	}
	p := newPrediction(set.Size, set.Len())
	return p, m.eachReconstruction(ctx, set, func(i int, r reconstruction) { p.set(i, r.summary, r.rng) })
}

// Score gives each image's log density under its posterior predictive, in nats.
// It is not log p(x), nor a bound on it, and plain images score highest. Anomalies finds odd images.
func (m *Model) Score(ctx context.Context, set images.Set) ([]float64, error) {
	set, err := m.accept(set)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, set.Len())
	return scores, m.eachReconstruction(ctx, set, func(i int, r reconstruction) { scores[i] = r.logDensity })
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
	err = m.eachReconstruction(ctx, set, func(i int, r reconstruction) {
		one.set(0, r.summary, r.rng)
		tally.AddImage(r.logDensity, one.Mean.Pixels, one.Std.Pixels, one.Sample.Pixels, set.At(i))
	})
	return tally.Scores(), err
}

// Sample draws n codes from the prior, and gives the pixels of each. The prior of a
// model from Fit is the Normal that best fits its training codes, and otherwise N(0, I).
func (m *Model) Sample(ctx context.Context, n int, seed uint64) (Prediction, error) {
	const setsInMemory = 4 // A prediction's three, and a copy of one as it is written.
	if most := m.Size().MostImages() / setsInMemory; n < 1 || n > most {
		return Prediction{}, fmt.Errorf("the number of images must be from 1 to %d, not %d", most, n)
	}
	graph, err := m.prior()
	if err != nil {
		return Prediction{}, err
	}
	latent, rng := m.description.Settings.Latent, random.Stream(seed, "codes")
	codes := make([]float32, n*latent)
	for code := range slices.Chunk(codes, latent) {
		m.description.CodePrior.draw(code, rng)
	}
	p := newPrediction(m.Size(), n)
	stream := func(i int) *rand.Rand { return random.Stream(seed, fmt.Sprint("pixels", i)) }
	return p, graph.Each(ctx, codes, stream, func(i int, outputs [][]float32, rng *rand.Rand) {
		summary, _ := summaryOf(outputs)
		p.set(i, summary, rng)
	})
}
