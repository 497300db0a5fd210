package vae

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/images"
)

const (
	chains = PredictiveCodes
	sweeps = 12
	// The draws that starts are chosen from, and a limit on their values.
	mostStarts, startValues = 2000, 1 << 22
)

// Fill predicts the pixels that a mask hides, and keeps the others with a Std of 0.
// masks holds one mask for all images or one for each, and hides where it is above ½.
// What an image holds under its mask is never read.
//
// Each of 20 chains starts the hidden pixels from one of the draws of the prior that
// best match the others, and then repeatedly reconstructs them from the whole (Rezende,
// Mohamed and Wierstra, 2014). A chain moves too slowly to leave a poor start. The prediction mixes the chains, so Std covers their disagreement too.
func (m *Model) Fill(ctx context.Context, set, masks images.Set) (Prediction, error) {
	set, err := m.accept(set)
	if err == nil {
		masks, err = m.accept(masks)
	}
	if err == nil && masks.Len() != 1 && masks.Len() != set.Len() {
		err = fmt.Errorf("%s has %d masks; it needs one, or one for each of the %d images", masks.Source, masks.Len(), set.Len())
	}
	if err != nil {
		return Prediction{}, err
	}
	starts, err := m.Sample(ctx, max(chains, min(mostStarts, startValues/set.Values())), m.Training().Seed)
	if err != nil {
		return Prediction{}, err
	}
	graph, err := m.chain()
	if err != nil {
		return Prediction{}, err
	}
	p := newPrediction(set.Size, set.Len())
	for first := 0; first < set.Len(); first += blockImages {
		f := filling{p: p, set: set, masks: masks, first: first}
		f.start(m, starts.Mean, min(blockImages, set.Len()-first))
		for sweep := range sweeps {
			err := graph.Each(ctx, f.state.Pixels, func(c int) *rand.Rand { return f.streams[c/chains] }, func(c int, summary [][]float32, rng *rand.Rand) {
				if f.put(c, summary[meanOutput]); sweep == sweeps-1 {
					f.last.set(c, summary, rng)
				}
			})
			if err != nil {
				return Prediction{}, err
			}
		}
		f.finish()
	}
	return p, nil
}

// filling is a block of images, from first on. Chain c belongs to its image c/chains.
type filling struct {
	p          Prediction
	set, masks images.Set
	first      int

	state   images.Set
	last    Prediction
	streams []*rand.Rand
}

func (f *filling) hides(c, j int) bool {
	return f.masks.At((f.first + c/chains) % f.masks.Len())[j] > 0.5
}

func (f *filling) start(m *Model, starts images.Set, n int) {
	f.state, f.last = images.New(f.set.Size, n*chains), newPrediction(f.set.Size, n*chains)
	var nearest []int
	for c := range f.state.Len() {
		if copy(f.state.At(c), f.set.At(f.first+c/chains)); c%chains == 0 {
			nearest = f.byLikeness(c, starts)
		}
		if f.put(c, starts.At(nearest[c%chains])); c%chains == 0 {
			f.streams = append(f.streams, m.streamOf(f.state.At(c)))
		}
	}
}

// byLikeness orders images by their distance from the pixels that chain c sees.
func (f *filling) byLikeness(c int, starts images.Set) []int {
	state, distances, order := f.state.At(c), make([]float64, starts.Len()), make([]int, starts.Len())
	var seen []int
	for j := range state {
		if !f.hides(c, j) {
			seen = append(seen, j)
		}
	}
	for k := range distances {
		start := starts.At(k)
		for _, j := range seen {
			miss := float64(start[j] - state[j])
			distances[k] += miss * miss
		}
	}
	floats.ArgsortStable(distances, order)
	return order
}

func (f *filling) put(c int, values []float32) {
	state := f.state.At(c)
	for j, v := range values {
		if f.hides(c, j) {
			state[j] = max(0, min(1, v))
		}
	}
}

func (f *filling) finish() {
	for c := 0; c < f.state.Len(); c += chains {
		i := f.first + c/chains
		for j, seen := range f.set.At(i) {
			f.p.Mean.At(i)[j], f.p.Sample.At(i)[j] = seen, seen
			if !f.hides(c, j) {
				continue
			}
			var mean, square float64
			for k := c; k < c+chains; k++ {
				m, s := float64(f.last.Mean.At(k)[j]), float64(f.last.Std.At(k)[j])
				mean, square = mean+m/chains, square+(m*m+s*s)/chains
			}
			f.p.Mean.At(i)[j], f.p.Std.At(i)[j] = float32(mean), float32(math.Sqrt(max(0, square-mean*mean)))
			f.p.Sample.At(i)[j] = f.last.Sample.At(c)[j]
		}
	}
}
