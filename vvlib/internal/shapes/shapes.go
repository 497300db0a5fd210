// Package shapes generates small images, for runs that must need no download.
package shapes

import (
	"math"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
)

// Name names these images among the data sets.
const Name = "shapes"

const (
	side        = 16   // Of an image, in pixels.
	classes     = 10   // Each outline is drawn solid and hollow.
	strokeWidth = 2.2  // Of a hollow shape, in pixels.
	grain       = 0.04 // The standard deviation of a pixel's brightness.
)

// outlines are a circle, a square, a triangle and two ellipses. Each function
// equals the shape's radius on its outline, and is less inside.
var outlines = []func(x, y float64) float64{
	math.Hypot,
	func(x, y float64) float64 { return 1.2 * max(math.Abs(x), math.Abs(y)) },
	func(x, y float64) float64 { return 1.6 * max(y, 0.87*math.Abs(x)-y/2) },
	func(x, y float64) float64 { return math.Hypot(0.85*x, 1.7*y) },
	func(x, y float64) float64 { return math.Hypot(1.7*x, 0.85*y) },
}

// Draw makes n grey images of 16×16 pixels in ten classes: five outlines, solid
// or hollow, each at a random place, size, angle and brightness on black.
func Draw(n int, seed uint64) images.Set {
	set := images.New(images.Size{Height: side, Width: side, Channels: 1}, n)
	set.Source = "the generated shapes"
	set.Labels = make([]uint8, n)
	rng := random.Stream(seed, "shapes")
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	for i := range n {
		class := i % classes
		set.Labels[i] = uint8(class)
		outline, hollow := outlines[class/2], class%2 == 1

		centreX, centreY := between(6, 9), between(6, 9)
		radius := between(4.5, 6)
		brightness := between(0.6, 1)
		sin, cos := math.Sincos(between(-0.4, 0.4))
		pixels := set.At(i)
		for p := range pixels {
			x, y := float64(p%side)-centreX, float64(p/side)-centreY
			depth := radius - outline(cos*x-sin*y, sin*x+cos*y) // Inside the outline, roughly in pixels.
			if hollow {
				depth = min(depth, strokeWidth-depth)
			}
			covered := max(0, min(1, depth+0.5))
			pixels[p] = float32(covered * min(1, brightness+grain*rng.NormFloat64()))
		}
	}
	return set
}
