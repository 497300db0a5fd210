package vvlib_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/ensemble"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// generated has columns x1, x2, … from U(−1, 1), and y.
func generated(t *testing.T, rows, inputs int, seed uint64, target targetFunc) *table.Table {
	t.Helper()
	rng, x, y := random.Stream(seed, "generated"), make([][]float64, rows), make([]float64, rows)
	for i := range x {
		for range inputs {
			x[i] = append(x[i], 2*rng.Float64()-1)
		}
		y[i] = target(x[i], rng)
	}
	return vvtest.Must(vvlib.FromSlices(x, y))(t)
}

// short is the default method with fewer steps and narrower networks, so that the tests are quick.
func short() vvlib.Options {
	narrow := func(s *ensemble.Settings) { s.Hidden = []int{16, 16} }
	return vvlib.Options{Targets: []string{"y"}, Steps: 300, Adjust: narrow}
}

func fitShort(t *testing.T, data *table.Table) *vvlib.Model {
	t.Helper()
	return vvtest.Must(vvlib.Fit(t.Context(), data, short()))(t)
}

func at(t *testing.T, m *vvlib.Model, inputs ...float64) predictive.Ensemble {
	t.Helper()
	e, ok := vvtest.Must(m.PredictSlices([][]float64{inputs}))(t)[0][0].(predictive.Ensemble)
	if !ok {
		t.Fatal("the prediction is not an ensemble's")
	}
	return e
}

func sloped(x []float64, rng *rand.Rand) float64 { return 2*x[0] + 0.3*rng.NormFloat64() }

func TestTheDefaultLearnsNoiseOfEveryShape(t *testing.T) {
	normal := func(_ []float64, r *rand.Rand) float64 { return r.NormFloat64() }
	cauchy := func(x []float64, r *rand.Rand) float64 { return x[0] + r.NormFloat64()/r.NormFloat64() }
	skewed := func(x []float64, r *rand.Rand) float64 { return math.Exp(x[0] + r.NormFloat64()) }
	twoPeaks := func(_ []float64, r *rand.Rand) float64 { return float64(2*r.IntN(2)-1) + 0.2*r.NormFloat64() }
	for name, c := range map[string]struct {
		rows, inputs int
		target       targetFunc
		ll, slack    float64 // The truth's, and how far below it the model may be.
		// The true quantile of a level at x = 0, and how far off the model may be.
		level, quantile, off float64
	}{
		"pure noise":             {1000, 3, normal, -1.42, 0.06, 0.84, 1, 0.13},
		"twenty useless columns": {100, 20, normal, -1.42, 0.2, 0.5, 0, 0.3},
		"Cauchy":                 {1000, 1, cauchy, -2.53, 0.25, 0.5, 0, 0.4},
		"skewed":                 {1000, 1, skewed, -1.42, 0.15, 0.05, 0.19, 0.15},
		"two peaks":              {1000, 1, twoPeaks, -0.5, 0.15, 0.75, 1, 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := fitShort(t, generated(t, c.rows, c.inputs, 1, c.target))
			scores := vvtest.Must(model.Check(generated(t, 3000, c.inputs, 2, c.target)))(t)
			vvtest.Near(t, "LL", scores.LL, c.ll, c.slack)
			vvtest.Near(t, "coverage", scores.Coverage90, 0.9, 0.6/math.Sqrt(float64(c.rows))+0.015)
			vvtest.Near(t, "quantile", at(t, model, make([]float64, c.inputs)...).Quantile(c.level), c.quantile, c.off)
		})
	}
}

func TestTheDefaultOnAwkwardTargets(t *testing.T) {
	t.Run("one wild value", func(t *testing.T) {
		data := generated(t, 300, 1, 1, sloped)
		for _, row := range []int{7, random.Stream(0, "table split").Perm(300)[0]} { // Trained on, and held out.
			y := data.Columns[1].Numbers[row]
			data.Columns[1].Numbers[row] = 1e12
			lower, upper := predictive.Interval(at(t, fitShort(t, data), 0.5), 0.9)
			vvtest.Near(t, "lower", lower, 0.5, 0.3)
			vvtest.Near(t, "upper", upper, 1.5, 0.3)
			data.Columns[1].Numbers[row] = y
		}
	})
	t.Run("no noise", func(t *testing.T) {
		e := at(t, fitShort(t, generated(t, 100, 1, 1, func(x []float64, _ *rand.Rand) float64 { return 2 * x[0] })), 0.25)
		vvtest.Near(t, "mean", e.Mean(), 0.5, 1e-3)
		vvtest.Near(t, "std", math.Sqrt(e.Variance()), 0, 1e-2)
	})
	t.Run("a constant", func(t *testing.T) {
		_, err := vvlib.Fit(t.Context(), generated(t, 100, 1, 1, func([]float64, *rand.Rand) float64 { return 7 }), short())
		vvtest.Fails(t, err, `column "y"`, "7 in every training row")
	})
	t.Run("rounded values gain nothing by piling up", func(t *testing.T) {
		options := short()
		options.Kinds = []string{"real"}
		rounded := func(_ []float64, r *rand.Rand) float64 { return math.Round(0.7 * r.NormFloat64()) }
		e := at(t, vvtest.Must(vvlib.Fit(t.Context(), generated(t, 600, 1, 1, rounded), options))(t), 0)
		if dip := (e.LogProb(0)+e.LogProb(1))/2 - e.LogProb(0.5); dip > 0.1 {
			t.Errorf("the density dips by %g nat between two values", dip)
		}
	})
	t.Run("other units", func(t *testing.T) {
		want := at(t, fitShort(t, generated(t, 200, 1, 1, sloped)), 0.3)
		for _, unit := range [][2]float64{{1e9, 0}, {1e-9, 0}, {1, 1e9}} {
			moved := func(x []float64, r *rand.Rand) float64 { return unit[0]*sloped(x, r) + unit[1] }
			got := at(t, fitShort(t, generated(t, 200, 1, 1, moved)), 0.3)
			for _, p := range []float64{0.05, 0.5, 0.95} {
				vvtest.Near(t, fmt.Sprint("quantile under ", unit), (got.Quantile(p)-unit[1])/unit[0], want.Quantile(p), 3e-3)
			}
		}
	})
}

func TestModelUncertaintyGrowsInGapsAndOutside(t *testing.T) {
	data := generated(t, 600, 1, 1, sloped)
	model := fitShort(t, data.Where(func(row int) bool { return math.Abs(data.Columns[0].Numbers[row]) > 0.4 }))
	inside, gap, outside := at(t, model, 0.7), at(t, model, 0), at(t, model, 3)
	vvtest.Near(t, "noise", inside.NoiseStd(), 0.3, 0.07)
	if !(inside.ModelStd() < 0.1 && gap.ModelStd() > 4*inside.ModelStd() && outside.ModelStd() > 3*gap.ModelStd()) {
		t.Errorf("model std inside %g, in the gap %g, outside %g", inside.ModelStd(), gap.ModelStd(), outside.ModelStd())
	}
	pool := vvtest.Must(vvlib.FromSlices([][]float64{{0.7}, {0}, {-0.7}, {0.001}, {1.3}}))(t)
	if chosen := vvtest.Must(model.Suggest(pool, 2))(t); !slices.Contains(chosen, 4) || chosen[0]%2+chosen[1]%2 != 1 {
		t.Errorf("rows %v were suggested; want one in the gap and the one outside", chosen)
	}
}

func TestBatchesOfEverySizeAgreeOnManyGoroutines(t *testing.T) {
	data := generated(t, 100, 2, 1, sloped)
	model := fitShort(t, data)
	all := vvtest.Must(model.Predict(data))(t)
	model = vvtest.Must(vvlib.Load(bytes.NewReader(saved(t, model))))(t) // So that its very first calls meet.
	var callers sync.WaitGroup
	for caller := range 16 {
		callers.Go(func() {
			for n := caller; n <= 100; n += 16 {
				got, err := model.Predict(data.Where(func(row int) bool { return row >= 100-n }))
				if err != nil || !reflect.DeepEqual(got, all[100-n:]) {
					t.Errorf("a batch of %d predicts differently: %v", n, err)
				}
			}
		})
	}
	callers.Wait()
}

func TestFitsLeaveNothingBehind(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	data, options := generated(t, 30, 1, 1, sloped), short()
	options.Steps = 2
	options.Adjust = func(s *ensemble.Settings) { s.Hidden, s.Members, s.Calibrate = []int{64}, 1, false }
	for _, options.Method = range []string{"ensemble", "student"} {
		vvtest.LeavesNothingBehind(t, func() { vvtest.Must(vvlib.Fit(t.Context(), data, options))(t) })
	}
}

func TestDiagnosisFindsWhatDrivesTheMeanAndTheSpread(t *testing.T) {
	target := func(x []float64, r *rand.Rand) float64 { return 3*x[0] + 0.3*math.Exp(x[1])*r.NormFloat64() }
	d := vvtest.Must(fitShort(t, generated(t, 1500, 3, 1, target)).Diagnose(generated(t, 2000, 3, 2, target)))(t)[0]
	for i, want := range []vvlib.Driver{{Mean: math.Sqrt(3)}, {Spread: math.Sqrt(1. / 3)}, {}} {
		vvtest.Near(t, "effect on the mean of "+d.Drivers[i].Input, d.Drivers[i].Mean, want.Mean, 0.15)
		vvtest.Near(t, "effect on the spread of "+d.Drivers[i].Input, d.Drivers[i].Spread, want.Spread, 0.2)
	}
	for i, r := range d.Ranges {
		vvtest.Near(t, "top of a range", r.High, -1.8+1.2*float64(i), 0.3)
		vvtest.Near(t, "its coverage", r.Coverage90, 0.9, 0.06)
	}
}
