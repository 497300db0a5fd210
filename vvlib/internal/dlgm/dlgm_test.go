package dlgm

import (
	"math"
	"testing"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/losstest"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/train"
)

var size = images.Size{Height: 2, Width: 3, Channels: 1}

func small(t *testing.T, method string) Settings {
	t.Helper()
	s, _, err := Defaults(method, train.Quick)
	vvtest.OK(t, err)
	s.Units, s.Latents, s.Points, s.Inputs, s.FlowLength = 8, []int{3, 2}[2-len(s.Latents):], 5, 2, 2
	s.Glimpses, s.Read, s.Write = min(s.Glimpses, 2), 2, 3
	return s
}

func TestGradients(t *testing.T) {
	for _, method := range []string{"iwae-2", "flow-1", "hvi-2", "vgp-2", "draw-vgp"} {
		s := small(t, method)
		s.Batch = 4
		o := losstest.New(t, vvtest.Must(newDesign(s, size))(t).problem(), size.Values())
		t.Run(method+"/finite differences", o.CheckGradients)
		t.Run(method+"/both backends", o.CheckBackendsAgree)
	}
}

// Six pixels have only 64 images, so the estimates of their probabilities must sum to 1.
func TestContract(t *testing.T) {
	every, lit := images.New(size, 64), images.New(size, 200)
	for i := range every.Pixels {
		every.Pixels[i] = float32(i / 6 >> (i % 6) & 1)
	}
	for i := range lit.Pixels { // Half of the images are mostly on, and half mostly off.
		lit.Pixels[i] = 0.1 + 0.8*float32(i/6%2)
	}
	test := Binarize(lit, random.Stream(1, "test"))
	for _, method := range methods {
		if method.length == short { // The same model as another.
			continue
		}
		t.Run(method.name, func(t *testing.T) {
			t.Parallel()
			s := small(t, method.name)
			s.Dynamic, s.Rate = true, 0.02
			model := vvtest.Must(s.Fit(t.Context(), vvtest.Go(t), Run{Seed: 1, Train: lit, HeldOut: test.First(32)}))(t)
			// The entropy is 2.6 nats, and independent pixels would need 4.16.
			scores := vvtest.Must(model.Evaluate(t.Context(), test.First(100), 250))(t)
			if !(2.3 < scores.Estimate && scores.Estimate < scores.Bound && scores.Bound < 3.7 && scores.Active > 0) {
				t.Errorf("%+v", scores)
			}
			total := 0.0
			for i := range every.Len() {
				total += math.Exp(-vvtest.Must(model.Evaluate(t.Context(), every.Subset([]int{i}), 1000))(t).Estimate)
			}
			vvtest.Near(t, "total probability", total, 1, 0.1)
			stages := vvtest.Must(model.Sample(t.Context(), 3))(t)
			if len(stages) != max(1, s.Glimpses) || stages[0].Len() != 3 || stages[0].Validate() != nil {
				t.Errorf("the samples are %v", stages)
			}
		})
	}
}
