package vae_test

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/train"
	"github.com/vv/vv/vvlib/vae"
)

// reloaded fits a small model with Fit, and takes it through a file.
func reloaded(t *testing.T, set images.Set, options vae.Options) *vae.Model {
	t.Helper()
	options.Budget = train.Quick
	file := saved(t, vvtest.Must(vae.Fit(t.Context(), set, options))(t))
	return vvtest.Must(vae.Load(bytes.NewReader(file)))(t)
}

func shareAtMost(values []float64, limit float64) float64 {
	above := func(x float64) bool { return x > limit }
	return float64(len(slices.DeleteFunc(slices.Clone(values), above))) / float64(len(values))
}

func TestAnomaliesAreCalibratedAndTwoSided(t *testing.T) {
	model := reloaded(t, plain(4000, 1), vae.Options{Steps: 300, Latent: 2})
	_, pValues, err := model.Anomalies(t.Context(), plain(2000, 3))
	vvtest.OK(t, err)
	for _, level := range []float64{0.05, 0.5} { // 400 images were held out.
		vvtest.Near(t, "share of usual images flagged", shareAtMost(pValues, level), level, 3*math.Sqrt(level*(1-level)/333))
	}

	odd := plain(2, 4)
	damaged, blank := odd.At(0), odd.At(1)
	damaged[0], damaged[5] = 0, 1
	copy(blank, slices.Repeat([]float32{0.5}, len(blank)))
	_, pValues, err = model.Anomalies(t.Context(), odd)
	vvtest.OK(t, err)
	if slices.Max(pValues) > 0.005 {
		t.Errorf("a damaged image and a blank one have p-values of %v", pValues)
	}
	var csv strings.Builder
	vvtest.OK(t, model.WriteScores(t.Context(), &csv, odd))
	if !regexp.MustCompile(`,odd patch\n2,.*,(clean|smooth|small error)\n$`).MatchString(csv.String()) {
		t.Errorf("the signs are wrong:\n%s", csv.String())
	}

	csv.Reset()
	vvtest.OK(t, model.WriteScores(t.Context(), &csv, plain(100, 3)))
	if unsigned := strings.Count(csv.String(), ",\n"); unsigned < 85 {
		t.Errorf("only %d of 100 usual images have no sign", unsigned)
	}

	old := vvtest.Must(vae.LoadFile("testdata/format1.vv"))(t)
	_, _, err = old.Anomalies(t.Context(), odd)
	vvtest.Fails(t, err, "fit it again")
	csv.Reset()
	vvtest.OK(t, old.WriteScores(t.Context(), &csv, odd))
	if !strings.HasPrefix(csv.String(), "image,ll\n1,") {
		t.Errorf("a model without an anomaly score wrote %q", csv.String())
	}
}

// Plain images differ only in brightness, so a code of one value must follow that.
func TestCodesFollowWhatVaries(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	test := plain(100, 3)
	var brightness []float64
	for i := range test.Len() {
		brightness = append(brightness, mean(test.At(i)))
	}
	for _, method := range []string{"v3ae-gamma", "v3ae-gamma/flow"} {
		s := small(t, method, 400)
		s.Latent = 1
		model := fitted(t, s, smallRun())
		codes := vvtest.Must(model.Encode(t.Context(), test))(t)
		vvtest.Near(t, "correlation of "+method, math.Abs(stat.Correlation(mat.Col(nil, 0, codes), brightness, nil)), 1, 0.03)
		alone := vvtest.Must(model.Encode(t.Context(), test.Subset([]int{70})))(t)
		vvtest.Near(t, "the code of an image alone", alone.At(0, 0), codes.At(70, 0), 0)
	}
}

func TestLargeImagesAreShrunkForTheFitAndForEveryUse(t *testing.T) {
	large := plain(vae.MinImages, 1).Resized(images.Size{Height: 128, Width: 256})
	model := reloaded(t, large, vae.Options{Steps: 2, Side: 16})
	want := images.Size{Height: 8, Width: 16, Channels: 1}
	if got := vvtest.Must(model.Reconstruct(t.Context(), large))(t).Mean.Size; model.Size() != want || got != want {
		t.Errorf("the model has %s images, and reconstructs %s ones", model.Size(), got)
	}

	// Shrinking spreads a hidden pixel over its neighbours, which must then be hidden too.
	image, mask := large.Subset([]int{0}), images.New(large.Size, 1)
	before := slices.Clone(image.Pixels)
	for p := range mask.Pixels {
		if p%large.Width >= 100 {
			mask.Pixels[p], image.Pixels[p] = 1, 1
		}
	}
	filled := vvtest.Must(model.Fill(t.Context(), image, mask))(t)
	image.Pixels = before
	for p, truth := range image.Resized(want).Pixels {
		if filled.Std.Pixels[p] == 0 {
			vvtest.Near(t, "a seen pixel", float64(filled.Mean.Pixels[p]), float64(truth), 0.01)
		}
	}
}
