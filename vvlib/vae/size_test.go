package vae

import (
	"testing"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func TestAModelsSizeIsBounded(t *testing.T) {
	size := func(height, width, channels int) images.Size {
		return images.Size{Height: height, Width: width, Channels: channels}
	}
	for given, want := range map[images.Size]images.Size{
		size(28, 28, 1):     size(28, 28, 1),
		size(80, 80, 1):     size(80, 80, 1),
		size(256, 256, 1):   size(110, 110, 1),
		size(3000, 3000, 3): size(64, 64, 3),
		size(3000, 4000, 3): size(55, 73, 3),
		size(1, 60_000, 1):  size(1, 12_288, 1),
	} {
		got := Options{}.sizeFor(given)
		s := vvtest.Must(Options{}.Settings(40))(t)
		s.fitTo(images.New(got, 40))
		if work := s.Work(got); got != want || work.Weights > 7.5e6 || work.Rows != 40 {
			t.Errorf("%s images become %s, not %s, and need %+v", given, got, want, work)
		}
	}
}
