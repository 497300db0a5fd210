package vae_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/train"
	"github.com/vv/vv/vvlib/vae"
)

const noiseStd = 0.05

// plain images are 4×4, of one brightness from 0.2 to 0.8, with a little noise.
func plain(n int, seed uint64) images.Set {
	s, rng := images.New(images.Size{Height: 4, Width: 4, Channels: 1}, n), random.Stream(seed, "plain")
	for i := range n {
		brightness := 0.2 + 0.6*rng.Float64()
		for j := range s.At(i) {
			s.At(i)[j] = float32(max(0, min(1, brightness+noiseStd*rng.NormFloat64())))
		}
	}
	return s
}

// small settings are those of a method, which may come after "long " and before "/" and a posterior.
func small(t *testing.T, method string, steps int) vae.Settings {
	t.Helper()
	budget := train.Quick
	method, isLong := strings.CutPrefix(method, "long ")
	if isLong {
		budget = train.Long
	}
	method, posterior, _ := strings.Cut(method, "/")
	options := vae.Options{Method: method, Posterior: posterior, Budget: budget, Steps: steps, Rate: 0.02, Latent: 2}
	s := vvtest.Must(options.Settings(300))(t)
	s.Hidden, s.Batch = []int{16}, 32
	return s
}

func fitted(t *testing.T, s vae.Settings, run vae.Run) *vae.Model {
	t.Helper()
	return vvtest.Must(s.Fit(t.Context(), vvtest.Backend(t), run))(t)
}

// savedFromGo is for tests that fit many times, since XLA would compile for each.
func savedFromGo(t *testing.T, s vae.Settings, run vae.Run) []byte {
	t.Helper()
	return saved(t, vvtest.Must(s.Fit(t.Context(), vvtest.Go(t), run))(t))
}

func smallRun() vae.Run { return vae.Run{Seed: 1, Train: plain(300, 1), HeldOut: plain(50, 2)} }

func saved(t *testing.T, m *vae.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	vvtest.OK(t, m.Save(&file))
	return file.Bytes()
}

// contrasted images are 8×8, and nearly black or nearly white, with a little noise. Unit pixel
// variance is so wide that no less of a difference between images is worth a code's KL.
func contrasted(n int, seed uint64) images.Set {
	s, rng := images.New(images.Size{Height: 8, Width: 8, Channels: 1}, n), random.Stream(seed, "contrasted")
	for i := range n {
		brightness := 0.1 + 0.8*float64(rng.IntN(2))
		for j := range s.At(i) {
			s.At(i)[j] = float32(max(0, min(1, brightness+noiseStd*rng.NormFloat64())))
		}
	}
	return s
}

// XLA takes seconds to compile each method, and TestGradients shows that it agrees with the Go backend.
func TestContract(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	methods := xslices.Map(vae.Methods(), vae.Method.String)
	methods = append(methods, "v3ae-gamma/mixture", "v3ae-gamma/flow", "v3ae-gamma/hvi", "v3ae-vamp/vgp")
	methods = append(methods, "long detlefsen", "long student", "long v3ae-xvamp-star/mixture")
	for _, method := range methods {
		t.Run(method, func(t *testing.T) { checkContract(t, method) })
	}
}

func TestContractOnTheUsualBackend(t *testing.T) {
	for _, method := range []string{"long v3ae-vbem-star", "vae-bn", "detlefsen"} {
		t.Run(method, func(t *testing.T) { checkContract(t, method) })
	}
}

func checkContract(t *testing.T, method string) {
	t.Helper()
	run, test := vae.Run{Seed: 1, Train: contrasted(300, 1), HeldOut: contrasted(50, 2)}, contrasted(100, 3)
	s := small(t, method, 300)
	file := saved(t, fitted(t, s, run))
	model := vvtest.Must(vae.Load(bytes.NewReader(file)))(t)
	if !bytes.Equal(file, saved(t, model)) || bytes.Contains(file, []byte(`"prior/`)) {
		t.Error("the model changed on loading, or holds weights of its prior")
	}
	checkScores(t, model, test)
	checkAlone(t, model, test)
	checkNewImages(t, model)
	s.Steps = 20
	if !bytes.Equal(savedFromGo(t, s, run), savedFromGo(t, s, run)) {
		t.Error("one seed gave two models")
	}
}

func TestTheLongBudgetIsShorterForFewImages(t *testing.T) {
	for images, want := range map[int]int{18: 25, 2700: 275, 1_000_000: 4500} {
		s := vvtest.Must(vae.Options{Budget: train.Long}.Settings(images))(t)
		if s.Steps != want || s.CheckEvery > s.Steps {
			t.Errorf("%d images get %d steps, and a check every %d", images, s.Steps, s.CheckEvery)
		}
	}
}

// After two tiny steps a model is still where it started.
func TestTheLongBudgetStartsAtThePixelsMoments(t *testing.T) {
	run := smallRun()
	for i := range run.Train.Len() {
		run.Train.At(i)[3] /= 4
	}
	for _, method := range []string{"vae", "vae-split", "v3ae-gamma", "v3ae-vbem-star"} {
		s := vvtest.Must(vae.Options{Method: method, Budget: train.Long, Steps: 2, Rate: 1e-9}.Settings(300))(t)
		s.Hidden = []int{16}
		model := vvtest.Must(s.Fit(t.Context(), vvtest.Go(t), run))(t)
		p := vvtest.Must(model.Reconstruct(t.Context(), run.Train.First(1)))(t)
		for _, pixel := range []int{0, 3} {
			mean, std := stat.MeanStdDev(mat.Col(nil, pixel, run.Train.Matrix()), nil)
			vvtest.Near(t, "starting mean of "+method, float64(p.Mean.Pixels[pixel]), mean, 0.04)
			vvtest.Near(t, "starting std of "+method, float64(p.Std.Pixels[pixel]), std, 0.1*std)
		}
	}
}

func checkScores(t *testing.T, model *vae.Model, test images.Set) {
	t.Helper()
	scores := vvtest.Must(model.Check(t.Context(), test))(t)
	vvtest.Near(t, "mean RMSE", scores.MeanRMSE, 0, 0.2) // Ignoring the image costs 0.4.
	each := vvtest.Must(model.Score(t.Context(), test))(t)
	vvtest.Near(t, "mean score", stat.Mean(each, nil), scores.LL, 1e-9)
	// A true sample misses by the predictive variance plus the mean's own error.
	want := math.Sqrt(scores.VarBias + 2*scores.MeanRMSE*scores.MeanRMSE)
	vvtest.Near(t, "sample RMSE", scores.SampleRMSE, want, 0.15*want)
}

func checkAlone(t *testing.T, model *vae.Model, test images.Set) {
	t.Helper()
	all := vvtest.Must(model.Reconstruct(t.Context(), test))(t)
	one := vvtest.Must(model.Reconstruct(t.Context(), test.Subset([]int{37})))(t)
	if !slices.Equal(all.Std.At(37), one.Std.Pixels) || !slices.Equal(all.Sample.At(37), one.Sample.Pixels) {
		t.Error("an image is predicted differently alone")
	}
}

func checkNewImages(t *testing.T, model *vae.Model) {
	t.Helper()
	drawn := vvtest.Must(model.Sample(t.Context(), 100, 1))(t).Mean
	var top, bottom []float64
	for i := range drawn.Len() {
		top = append(top, mean(drawn.At(i)[:drawn.Values()/2]))
		bottom = append(bottom, mean(drawn.At(i)[drawn.Values()/2:]))
	}
	if r := stat.Correlation(top, bottom, nil); !(r > 0.8) {
		t.Errorf("the halves of new images have a correlation of %g, and should be equally bright", r)
	}
}

func mean(values []float32) (m float64) {
	for _, v := range values {
		m += float64(v) / float64(len(values))
	}
	return m
}

func TestFixedVarianceGivesTheDensityOfAMixtureOfNormals(t *testing.T) {
	// At unit variance the components nearly agree, so the mixture is the Normal at their mean.
	model, test := fitted(t, small(t, "fixed-1", 400), smallRun()), plain(50, 3)
	scores := vvtest.Must(model.Check(t.Context(), test))(t)
	vvtest.Near(t, "LL", scores.LL, -8*(math.Log(2*math.Pi)+scores.MeanRMSE*scores.MeanRMSE), 0.05)
}

func TestAModelFindsOddImagesAndFillsMaskedPixels(t *testing.T) {
	model, test := fitted(t, small(t, "v3ae-gamma", 1500), smallRun()), plain(100, 3)
	odd := test.Subset([]int{0})
	odd.Pixels[0], odd.Pixels[5] = 0, 1
	got := vvtest.Must(model.Score(t.Context(), odd))(t)[0]
	usual := vvtest.Must(model.Score(t.Context(), test))(t)
	if got >= slices.Min(usual) {
		t.Errorf("the odd image scores %g, and usual ones from %g", got, slices.Min(usual))
	}

	mask, blanked := images.New(test.Size, 1), test.Subset(random.Stream(1, "order").Perm(test.Len()))
	truth := slices.Clone(blanked.Pixels)
	for i := range blanked.Pixels {
		if i%16 >= 8 {
			mask.Pixels[i%16], blanked.Pixels[i] = 1, 0
		}
	}
	filled := vvtest.Must(model.Fill(t.Context(), blanked, mask))(t)
	var squares, variances float64
	for i, x := range truth {
		miss, std := float64(filled.Mean.Pixels[i]-x), float64(filled.Std.Pixels[i])
		if hidden := i%16 >= 8; !hidden && (miss != 0 || std != 0) {
			t.Fatalf("pixel %d was seen, and changed", i)
		}
		squares, variances = squares+miss*miss/800, variances+std*std/800
	}
	vvtest.Near(t, "error of filled pixels", math.Sqrt(squares), noiseStd, 0.02)
	vvtest.Near(t, "their std", math.Sqrt(variances), noiseStd, 0.02)
	blanked.Pixels = truth
	if !reflect.DeepEqual(filled, vvtest.Must(model.Fill(t.Context(), blanked, mask))(t)) {
		t.Error("the result depends on the hidden pixels")
	}

	_, err := model.Fill(t.Context(), test, test.First(2))
	vvtest.Fails(t, err, "2 masks", "100 images")
	_, err = model.Score(t.Context(), images.New(images.Size{Height: 4, Width: 5, Channels: 1}, 1))
	vvtest.Fails(t, err, "5×4 grey", "4×4 grey")
}

func TestAnInterruptedRunEndsWithTheSameModel(t *testing.T) {
	for _, method := range []string{"vae-bn", "detlefsen"} {
		s, run, folder := small(t, method, 1200), smallRun(), t.TempDir()
		want := savedFromGo(t, s, run)
		run.Checkpoints = filepath.Join(folder, "model")
		for stops := 0; ; stops++ {
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			run.Progress = func(train.Progress) {
				calls++
				if calls == 3 {
					cancel()
				}
			}
			model, err := s.Fit(ctx, vvtest.Go(t), run)
			cancel()
			if errors.Is(err, context.Canceled) {
				continue
			}
			vvtest.OK(t, err)
			if same := bytes.Equal(saved(t, model), want); stops < 2 || !same {
				t.Errorf("%s: after %d stops, the same model: %t", method, stops, same)
			}
			break
		}
		if left := vvtest.Must(os.ReadDir(folder))(t); len(left) > 0 {
			t.Errorf("%v were left behind", left)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	wild := plain(30, 1)
	wild.Pixels[16*2+5] = 255
	for want, fit := range map[string]struct {
		set     images.Set
		options vae.Options
	}{
		"at least 20":              {plain(19, 1), vae.Options{}},
		"image 3, row 2, column 2": {wild, vae.Options{}},
		"v3ae-vbem-star":           {plain(30, 1), vae.Options{Method: "gan"}},
		"quick, laptop, long":      {plain(30, 1), vae.Options{Budget: "huge"}},
		"latent size (-1)":         {plain(30, 1), vae.Options{Latent: -1}},
		"learning rate below":      {plain(30, 1), vae.Options{Budget: train.Quick, Rate: 1e30}},
	} {
		_, err := vae.Fit(t.Context(), fit.set, fit.options)
		vvtest.Fails(t, err, want)
	}
}

// The file is from the first release with VAEs, and must never be rewritten.
func TestAStoredModelStillPredicts(t *testing.T) {
	scores := vvtest.Must(vvtest.Must(vae.LoadFile("testdata/format1.vv"))(t).Check(t.Context(), plain(200, 3)))(t)
	vvtest.Near(t, "LL", scores.LL, 23.43, 0.01)
}

// This file has an anomaly score and centres its pixels, and must never be rewritten either.
func TestAStoredModelOfFormatTwoStillPredicts(t *testing.T) {
	model, test := vvtest.Must(vae.LoadFile("testdata/format2.vv"))(t), plain(200, 3)
	vvtest.Near(t, "LL", vvtest.Must(model.Check(t.Context(), test))(t).LL, 23.88, 0.01)
	scores, pValues, err := model.Anomalies(t.Context(), test.First(1))
	vvtest.OK(t, err)
	vvtest.Near(t, "anomaly score", scores[0], 1.830, 0.002)
	vvtest.Near(t, "p-value", pValues[0], 0.6, 1e-9)
}

func TestNewImagesLookLikeTheDataAfterShortTraining(t *testing.T) {
	options := vae.Options{Budget: train.Quick, Steps: 300, Latent: 4}
	file := saved(t, vvtest.Must(vae.Fit(t.Context(), plain(300, 1), options))(t))
	model := vvtest.Must(vae.Load(bytes.NewReader(file)))(t)
	drawn := vvtest.Must(model.Sample(t.Context(), 1000, 1))(t)
	var brightness []float64
	for i := range drawn.Mean.Len() {
		brightness = append(brightness, mean(drawn.Mean.At(i)))
	}
	centre, spread := stat.MeanStdDev(brightness, nil)
	vvtest.Near(t, "mean brightness", centre, 0.5, 0.03)
	vvtest.Near(t, "its std", spread, 0.6/math.Sqrt(12), 0.025)
}
