package dlgm

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/losstest"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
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
	for _, method := range []string{"iwae-2", "flow-1", "hvi-1", "hvi-2", "vgp-2", "draw-vgp"} {
		s := small(t, method)
		s.Batch = 4
		if method == "hvi-1" { // It differentiates the activation twice.
			s.Activation = net.SiLU
		}
		o := losstest.New(t, vvtest.Must(newDesign(s, size))(t).problem(), size.Values())
		t.Run(method+"/finite differences", o.CheckGradients)
		t.Run(method+"/both backends", o.CheckBackendsAgree)
	}
}

// halfLit has images that are mostly on, and as many that are mostly off.
func halfLit() images.Set {
	lit := images.New(size, 200)
	for i := range lit.Pixels {
		lit.Pixels[i] = 0.1 + 0.8*float32(i/6%2)
	}
	return lit
}

// Six pixels have only 64 images, so the estimates of their probabilities must sum to 1.
func TestContract(t *testing.T) {
	every, lit := images.New(size, 64), halfLit()
	for i := range every.Pixels {
		every.Pixels[i] = float32(i / 6 >> (i % 6) & 1)
	}
	test := Binarize(lit, random.Stream(1, "test"))
	for _, method := range methods {
		if strings.HasSuffix(method.name, "-short") || method.vary != nil { // The same model as another.
			continue
		}
		t.Run(method.name, func(t *testing.T) {
			t.Parallel()
			s := small(t, method.name)
			s.Dynamic, s.Rate = true, 0.02
			model := vvtest.Must(s.Fit(t.Context(), vvtest.Go(t), Run{Seed: 1, Train: lit, HeldOut: test.First(32)}))(t)
			// The entropy is 2.6 nats, and independent pixels would need 4.16.
			scores := vvtest.Must(model.Evaluate(t.Context(), test, Evaluation{Draws: 250, TestImages: 100}))(t)
			if !(2.3 < scores.Estimate && scores.Estimate < scores.Bound && scores.Bound < 3.7 && scores.Active > 0) {
				t.Errorf("%+v", scores)
			}
			total := 0.0
			for i := range every.Len() {
				alone := vvtest.Must(model.Evaluate(t.Context(), every.Subset([]int{i}), Evaluation{Draws: 1000, TestImages: 1}))(t)
				total += math.Exp(-alone.Estimate)
			}
			vvtest.Near(t, "total probability", total, 1, 0.1)
			stages := vvtest.Must(model.Sample(t.Context(), 3))(t)
			if len(stages) != max(1, s.Glimpses) || stages[0].Len() != 3 || stages[0].Validate() != nil {
				t.Errorf("the samples are %v", stages)
			}
		})
	}
}

// A barely trained model with a sharp decoder has a poor encoder, so that more draws gain much.
func TestRefiningSomeImagesEstimatesTheScoreOfRefiningAll(t *testing.T) {
	s, test := small(t, "vae-2"), Binarize(halfLit(), random.Stream(1, "test")).First(198)
	s.Steps = 2
	model := vvtest.Must(s.Fit(t.Context(), vvtest.Go(t), Run{Seed: 1, Train: test, HeldOut: test}))(t)
	for i := range model.Weights["decoder0/output"].Values {
		model.Weights["decoder0/output"].Values[i] *= 30
	}
	all := vvtest.Must(model.Evaluate(t.Context(), test, Evaluation{Draws: 2000, TestImages: allImages}))(t)
	some := vvtest.Must(model.Evaluate(t.Context(), test, Evaluation{Draws: 2000, TestImages: allImages, Refined: 100}))(t)
	coarse := vvtest.Must(model.draw(t.Context(), test, coarseDraws, random.Stream(1, "coarse")))(t)
	gain := stat.Mean(coarse.estimate, nil) - all.Estimate
	t.Log(all, some, gain)
	if all.EstimateError != 0 || !(0 < some.EstimateError && some.EstimateError < gain/4) {
		t.Errorf("the errors are %g and %g, where more draws gain %g", all.EstimateError, some.EstimateError, gain)
	}
	vvtest.Near(t, "estimate", some.Estimate, all.Estimate, gain/3)
	vvtest.Near(t, "bound", some.Bound, all.Bound, 0.03*all.Bound)
}

// Two steps at a tiny rate learn nothing, so the score is that of the model's start.
func TestCostlyMethodsGoOnFromTheTrainedVAE(t *testing.T) {
	lit := halfLit()
	for _, method := range []string{"iwae-1", "flow-1", "hvi-2"} {
		s, _, err := Defaults(method, train.Long)
		vvtest.OK(t, err)
		for _, each := range []*Settings{&s, s.Start} {
			each.Units, each.Latents, each.Batch = 8, []int{3, 2}[2-len(s.Latents):], 32
		}
		s.Start.Steps, s.Steps, s.Rate, s.FlowLength, s.Leapfrogs, s.Dynamic = 400, 2, 1e-6, 2, 1, true
		folder := t.TempDir()
		run := Run{Seed: 1, Train: lit, HeldOut: Binarize(lit, random.Stream(1, "test"))}
		run.Checkpoint = filepath.Join(folder, "run")
		if model := vvtest.Must(s.Fit(t.Context(), vvtest.Go(t), run))(t); model.Best.Score < -3.7 {
			t.Errorf("%s scores %g, where independent pixels score −4.16", method, model.Best.Score)
		}
		run.RemoveCheckpoints()
		if left := vvtest.Must(os.ReadDir(folder))(t); len(left) > 0 {
			t.Errorf("%s left %v", method, left)
		}
	}
}
