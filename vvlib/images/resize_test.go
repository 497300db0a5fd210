package images_test

import (
	"slices"
	"testing"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// Red rises from left to right, green is a checkerboard of single pixels, and blue is constant.
func TestResizingKeepsSlopesAndAveragesDetail(t *testing.T) {
	large := images.New(images.Size{Height: 30, Width: 60, Channels: 3}, 2)
	for p, pixel := range slices.Collect(slices.Chunk(large.At(1), 3)) {
		x, y := p%large.Width, p/large.Width
		pixel[0], pixel[1], pixel[2] = (float32(x)+0.5)/60, float32((x+y)%2), 0.123
	}
	small := large.Resized(images.Size{Height: 5, Width: 10})
	vvtest.OK(t, small.Validate())
	if small.Len() != 2 || slices.Max(small.At(0)) != 0 {
		t.Fatalf("%d images, of which the first should be black", small.Len())
	}
	for p, pixel := range slices.Collect(slices.Chunk(small.At(1), 3)) {
		if x := p % small.Width; 0 < x && x < 9 { // The filter is cut off at the edges.
			vvtest.Near(t, "red", float64(pixel[0]), (float64(x)+0.5)/10, 1e-4)
		}
		vvtest.Near(t, "green", float64(pixel[1]), 0.5, 0.005)
		vvtest.Near(t, "blue", float64(pixel[2]), 0.123, 1e-4)
	}
}
