package vae

import (
	"context"
	"fmt"
	"math"

	"github.com/vv/vv/vvlib/images"
)

// The networks are dense, so their weights and their work grow with the values of an image. These
// limits keep a fit under 2 GB.
const (
	// usualValues is the most that an image keeps by default: 64×64 in colour, or 110×110 in grey.
	usualValues = 64 * 64 * 3
	// layerWeights is the most in a layer next to the image, which narrows past 32×32 in colour,
	// but not below leastUnits.
	layerWeights, leastUnits = 32 * 32 * 3 * 512, 128
	// blockValues is the most in the images that one call of a graph predicts.
	blockValues = 1 << 15
)

// sizeFor is the size at which a model learns from images of that size.
func (o Options) sizeFor(size images.Size) images.Size {
	if o.Side > 0 {
		return within(size, o.Side)
	}
	side := max(size.Height, size.Width)
	for within(size, side).Values() > usualValues {
		side--
	}
	return within(size, side)
}

// within shrinks a size, keeping its shape, until neither side is longer than side.
func within(size images.Size, side int) images.Size {
	scale := min(1, float64(side)/float64(max(size.Height, size.Width)))
	size.Height = max(1, int(math.Round(scale*float64(size.Height))))
	size.Width = max(1, int(math.Round(scale*float64(size.Width))))
	return size
}

// fitTo makes the settings no larger than that many images of that size need.
func (s *Settings) fitTo(set images.Set) {
	s.Batch = min(s.Batch, set.Len())
	for i, units := range s.Hidden {
		s.Hidden[i] = min(units, max(leastUnits, layerWeights/set.Values()))
	}
}

// ReadImages is images.ReadPath for Fit. It also takes a folder of mixed sizes, or of pictures too
// large to hold, since it resizes each as it is read. The set's Shrunk counts those that it resized.
func (o Options) ReadImages(ctx context.Context, path string) (images.Set, error) {
	return images.ReadPathAt(ctx, path, o.sizeFor)
}

// ReadImages is images.ReadPath, with every picture stretched to the model's
// height and width. The set's Shrunk counts those that it resized.
func (m *Model) ReadImages(ctx context.Context, path string) (images.Set, error) {
	return images.ReadPathAt(ctx, path, func(images.Size) images.Size { return m.Size() })
}

// accept checks a set, and gives it the model's size. Larger images of the same
// shape are shrunk, as Fit shrinks them, and grey ones turn to colour for a model in colour.
func (m *Model) accept(set images.Set) (images.Set, error) {
	if err := set.Validate(); err != nil {
		return set, err
	}
	own := m.Size()
	shrunk := within(set.Size, max(own.Height, own.Width))
	if shrunk.Height == own.Height && shrunk.Width == own.Width {
		set = set.Resized(shrunk)
	}
	set, err := set.As(own)
	if err != nil {
		return set, fmt.Errorf("%w as the model does", err)
	}
	return set, nil
}

// blockImages is how many images a call predicts. Sixteen have 320 columns, enough
// for fast products and few enough for the cache. Large images come fewer at a time.
func blockImages(size images.Size) int { return max(1, min(16, blockValues/max(1, size.Values()))) }
