package vae

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/batched"
)

const (
	chainsPerImage = PredictiveCodes
	sweeps         = 12 // Reconstructions in each chain.
	// The draws that starts are chosen from, and a limit on their values in all.
	mostStarts, mostStartValues = 2000, 1 << 22
)

// Fill predicts the pixels that a mask hides, and keeps the others with a Std of 0.
// masks holds one mask for all images or one for each, and hides where it is above ½.
// What an image holds under its mask is never read. A mask that was resized hides where it is above 0.01,
// and so also hides the pixels that resizing has mixed with hidden ones.
//
// Each of 20 chains starts the hidden pixels from one of the draws of the prior that best match the
// others, since a chain moves too slowly to leave a poor start. It then repeatedly reconstructs them
// from the whole (Rezende, Mohamed and Wierstra, 2014). The prediction mixes the chains, so Std covers
// their disagreement too.
func (m *Model) Fill(ctx context.Context, set, masks images.Set) (Prediction, error) {
	set, err := m.accept(set)
	if err != nil {
		return Prediction{}, err
	}
	resized := masks.Shrunk > 0 || masks.Width != set.Width || masks.Height != set.Height
	masks, err = m.accept(masks)
	if err != nil {
		return Prediction{}, err
	}
	if masks.Len() != 1 && masks.Len() != set.Len() {
		return Prediction{}, fmt.Errorf("%s has %d masks; it needs one, or one for each of the %d images",
			masks.Source, masks.Len(), set.Len())
	}
	draws := max(chainsPerImage, min(mostStarts, mostStartValues/set.Values()))
	starts, err := m.Sample(ctx, draws, m.Training().Seed)
	if err != nil {
		return Prediction{}, err
	}
	graph, err := m.chain()
	if err != nil {
		return Prediction{}, err
	}

	p, atOnce := newPrediction(set.Size, set.Len()), blockImages(set.Size)
	for first := 0; first < set.Len(); first += atOnce {
		var block []masked
		for i := first; i < min(first+atOnce, set.Len()); i++ {
			block = append(block, newMasked(set.At(i), masks.At(i%masks.Len()), resized))
		}
		chains := m.startChains(block, starts.Mean)
		if err := chains.run(ctx, graph); err != nil {
			return Prediction{}, err
		}
		for i := range block {
			chains.mix(i, p, first+i)
		}
	}
	return p, nil
}

// masked is an image, with the indices of its values on either side of a mask.
type masked struct {
	values       []float32
	seen, hidden []int
}

func newMasked(values, mask []float32, resized bool) masked {
	threshold := float32(0.5)
	if resized { // Resizing the image has mixed hidden pixels into their neighbours.
		threshold = 0.01
	}
	m := masked{values: values}
	for j, level := range mask {
		if level > threshold {
			m.hidden = append(m.hidden, j)
		} else {
			m.seen = append(m.seen, j)
		}
	}
	return m
}

// byLikeness orders candidates by their distance from the seen values.
func (m masked) byLikeness(candidates images.Set) []int {
	distances := make([]float64, candidates.Len())
	for k := range distances {
		candidate := candidates.At(k)
		for _, j := range m.seen {
			miss := float64(candidate[j] - m.values[j])
			distances[k] += miss * miss
		}
	}
	order := make([]int, len(distances))
	floats.ArgsortStable(distances, order)
	return order
}

// complete writes the seen values, and a guess at the hidden ones.
func (m masked) complete(into, guess []float32) {
	copy(into, m.values)
	for _, j := range m.hidden {
		into[j] = max(0, min(1, guess[j]))
	}
}

// chains are those of a block of images. Chain c belongs to image c/chainsPerImage.
type chains struct {
	images  []masked
	streams []*rand.Rand // One for each image.
	state   images.Set   // Each chain's completed image.
	last    Prediction   // Each chain's final reconstruction.
}

func (m *Model) startChains(block []masked, starts images.Set) chains {
	n := len(block) * chainsPerImage
	c := chains{images: block, state: images.New(m.Size(), n), last: newPrediction(m.Size(), n)}
	for i, image := range block {
		first := i * chainsPerImage
		for k, start := range image.byLikeness(starts)[:chainsPerImage] {
			image.complete(c.state.At(first+k), starts.At(start))
		}
		c.streams = append(c.streams, m.streamOf(c.state.At(first)))
	}
	return c
}

func (c chains) run(ctx context.Context, reconstruct *batched.Graph) error {
	stream := func(chain int) *rand.Rand { return c.streams[chain/chainsPerImage] }
	for sweep := range sweeps {
		err := reconstruct.Each(ctx, c.state.Pixels, stream, func(chain int, outputs [][]float32, rng *rand.Rand) {
			summary, _ := summaryOf(outputs)
			c.images[chain/chainsPerImage].complete(c.state.At(chain), summary.mean)
			if sweep == sweeps-1 {
				c.last.set(chain, summary, rng)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// mix writes the equal mixture of image i's chains to a place in p.
func (c chains) mix(i int, p Prediction, place int) {
	image, first := c.images[i], i*chainsPerImage
	copy(p.Mean.At(place), image.values)
	copy(p.Sample.At(place), image.values)
	for _, j := range image.hidden {
		var mean, meanSquare float64
		for chain := first; chain < first+chainsPerImage; chain++ {
			own, std := float64(c.last.Mean.At(chain)[j]), float64(c.last.Std.At(chain)[j])
			mean += own / chainsPerImage
			meanSquare += (own*own + std*std) / chainsPerImage
		}
		p.Mean.At(place)[j] = float32(mean)
		p.Std.At(place)[j] = float32(math.Sqrt(max(0, meanSquare-mean*mean)))
		p.Sample.At(place)[j] = c.last.Sample.At(first)[j]
	}
}
