package dataset

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
)

// Images is a set of images in its usual parts. Only binarized MNIST has Validation.
type Images struct {
	Train, Validation, Test images.Set
	Checksum                string // Of the files' own checksums; empty for generated images.
}

// ShapesName names the images that Shapes generates, which need no download.
const ShapesName = "shapes"

// Images loads "mnist", "fashion-mnist" or ShapesName, with their labels, or "binarized-mnist".
func (s Store) Images(ctx context.Context, name string) (Images, error) {
	if name == ShapesName {
		return Images{Train: Shapes(6000, 1), Test: Shapes(1000, 2)}, nil
	}
	set, err := Named(name)
	if err != nil {
		return Images{}, err
	}
	var all Images
	parts := []*images.Set{&all.Train, &all.Train, &all.Test, &all.Test}
	if len(set.Files) == 3 {
		parts = []*images.Set{&all.Train, &all.Validation, &all.Test}
	}
	if set.IsTable() {
		return all, fmt.Errorf("%s is a table, not a set of images", set.Name)
	}
	for i, file := range set.Files {
		content, err := s.content(ctx, set, file)
		if err != nil {
			return all, err
		}
		switch {
		case len(parts) == 3:
			*parts[i] = readBits(content)
		case i%2 == 0:
			*parts[i], err = images.Read(bytes.NewReader(content), file.Path)
		default: // Labels follow their images.
			parts[i].Labels, err = images.ReadLabels(bytes.NewReader(content), file.Path)
		}
		if err != nil {
			return all, err
		}
		all.Checksum = checksumOf([]byte(all.Checksum + file.SHA256))
	}
	return all, nil
}

// readBits reads 28×28 images from text of 0s and 1s, whose checksum has vouched for it.
func readBits(text []byte) images.Set {
	s := images.New(images.Size{Height: 28, Width: 28, Channels: 1}, len(text)/2/784+1)
	s.Pixels = s.Pixels[:0]
	for _, c := range text {
		if c == '0' || c == '1' {
			s.Pixels = append(s.Pixels, float32(c-'0'))
		}
	}
	return s
}

// Shapes draws 16×16 grey images of ten classes: five outlines, solid or hollow,
// each at a random place, size, angle and brightness on black.
func Shapes(n int, seed uint64) images.Set {
	const side, classes = 16, 10
	// Each is 1 on its outline and less inside.
	outlines := []func(x, y float64) float64{
		math.Hypot,
		func(x, y float64) float64 { return 1.2 * max(math.Abs(x), math.Abs(y)) },
		func(x, y float64) float64 { return 1.6 * max(y, 0.87*math.Abs(x)-y/2) },
		func(x, y float64) float64 { return math.Hypot(0.85*x, 1.7*y) },
		func(x, y float64) float64 { return math.Hypot(1.7*x, 0.85*y) },
	}
	s, rng := images.New(images.Size{Height: side, Width: side, Channels: 1}, n), random.Stream(seed, "shapes")
	s.Source, s.Labels = "the generated shapes", make([]uint8, n)
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	for i := range n {
		s.Labels[i] = uint8(i % classes)
		centreX, centreY, radius, brightness := between(6, 9), between(6, 9), between(4.5, 6), between(0.6, 1)
		sin, cos := math.Sincos(between(-0.4, 0.4))
		for p := range s.At(i) {
			x, y := float64(p%side)-centreX, float64(p/side)-centreY
			depth := radius - outlines[i%classes/2](cos*x-sin*y, sin*x+cos*y) // In pixels, roughly.
			if i%2 == 1 {
				depth = min(depth, 2.2-depth)
			}
			s.At(i)[p] = float32(max(0, min(1, depth+0.5)) * min(1, brightness+0.04*rng.NormFloat64()))
		}
	}
	return s
}
