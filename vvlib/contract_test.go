package vvlib_test

import (
	"bytes"
	"math"
	"reflect"
	"sync"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// linear has two inputs and two targets of very different scales. The noise of
// each target has a fifth of the standard deviation of its signal.
func linear(t *testing.T, rows int, seed uint64) *table.Table {
	t.Helper()
	rng := random.Stream(seed, "linear")
	x, y1, y2 := make([][]float64, rows), make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i] = []float64{rng.NormFloat64(), 50 + 10*rng.NormFloat64()}
		y1[i] = x[i][0] + 0.2*rng.NormFloat64()
		y2[i] = 1e6 + 100*x[i][1] + 200*rng.NormFloat64()
	}
	return vvtest.Must(vvlib.FromSlices(x, y1, y2))(t)
}

func saved(t *testing.T, m *vvlib.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	vvtest.OK(t, m.Save(&file))
	return file.Bytes()
}

// TestContract is what every method promises, for one target and for several.
func TestContract(t *testing.T) {
	data, fresh := linear(t, 140, 1), linear(t, 150, 2)
	for _, method := range vvlib.Methods() {
		for name, options := range map[string]vvlib.Options{
			"one target":  {Targets: []string{"y2"}, Ignore: []string{"y1"}},
			"two targets": {Targets: []string{"y1", "y2"}},
		} {
			t.Run(method+"/"+name, func(t *testing.T) {
				t.Parallel()
				options.Method, options.Seed, options.Steps, options.Rate = method, 7, 120, 0.01
				if method == "detlefsen" {
					options.Steps = 4000 // Its variance learns at a slow rate of its own.
				}
				model := vvtest.Must(vvlib.Fit(t.Context(), data, options))(t)
				checkLearned(t, model, fresh)
				checkRowsAreIndependent(t, model, fresh)

				reloaded := vvtest.Must(vvlib.Load(bytes.NewReader(saved(t, model))))(t)
				if !reflect.DeepEqual(vvtest.Must(reloaded.Predict(fresh))(t), vvtest.Must(model.Predict(fresh))(t)) {
					t.Error("the reloaded model predicts differently")
				}
				checkSameSeedSameModel(t, data, options)
			})
		}
	}
}

func checkSameSeedSameModel(t *testing.T, data *table.Table, options vvlib.Options) {
	t.Helper()
	options.Steps = 10
	fit := func() []byte { return saved(t, vvtest.Must(vvlib.Fit(t.Context(), data, options))(t)) }
	if first, second := fit(), fit(); !bytes.Equal(first, second) {
		t.Error("the same seed gave another model")
	}
}

func checkLearned(t *testing.T, model *vvlib.Model, fresh *table.Table) {
	t.Helper()
	truth, noise, targets := 0.0, 0.0, float64(len(model.Targets()))
	for _, target := range model.Targets() {
		std := map[string]float64{"y1": 0.2, "y2": 200}[target]
		truth, noise = truth-0.5-math.Log(math.Sqrt(2*math.Pi)*std), noise+std*std/targets
	}
	// Ignoring the inputs scores 1.63 nats a target below the truth.
	const slack = 0.9
	s := vvtest.Must(model.Check(fresh))(t)
	if !(s.LL > truth-slack*targets && s.LL < truth+0.2 && s.Coverage90 > 0.75 && s.MeanRMSE < 1.5*math.Sqrt(noise)) {
		t.Errorf("against a true LL of %.2f and RMSE of %.3g:\n%v", truth, math.Sqrt(noise), s)
	}
}

func checkRowsAreIndependent(t *testing.T, model *vvlib.Model, fresh *table.Table) {
	t.Helper()
	together := vvtest.Must(model.Predict(fresh))(t)
	var callers sync.WaitGroup
	for _, row := range []int{0, 63, 64, 149} {
		callers.Go(func() {
			if alone, err := model.Predict(fresh.Subset([]int{row})); err != nil || !reflect.DeepEqual(alone[0], together[row]) {
				t.Errorf("row %d predicts differently alone: %v", row, err)
			}
		})
	}
	callers.Wait()
}
