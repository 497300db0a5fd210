package regress

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/locality"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/spatial"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/train"
)

func normalColumn(rows int, purpose string) *mat.Dense {
	rng, m := random.Stream(1, purpose), mat.NewDense(rows, 1, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

// Rows in dense places are drawn more often, and their weights must undo that.
func TestLocalBatchesWeighEveryRowEqually(t *testing.T) {
	const rows, batches, picks = 30, 60_000, 4
	rng := random.Stream(1, "batches")
	lists := vvtest.Must(spatial.Neighbours(t.Context(), normalColumn(rows, "x"), 6, rng))(t)
	sampler := locality.Sampler{Anchors: 1, Picks: picks, Neighbours: 6}.Over(lists)
	totals := make([]float64, rows)
	step := train.Step{Rows: make([]int32, picks), Weights: make([]float32, picks)}
	for range batches {
		for i := range sampler.Fill(&step, train.Data{}, rng) {
			totals[step.Rows[i]] += float64(step.Weights[i]) * picks / batches
		}
	}
	for row, total := range totals {
		vvtest.Near(t, fmt.Sprint("mean weight of row ", row), total, 1, 0.1)
	}
}

func TestTurnsAlternateOnTenIterationsInEleven(t *testing.T) {
	s := vvtest.Must(Defaults("detlefsen", 600))(t)
	s.Steps = 100
	run := Run{Train: Sample{X: normalColumn(600, "x"), Y: normalColumn(600, "y")}}
	turns := vvtest.Must(detlefsen{design{s, run.Train.Shape()}}.turnCourse(t.Context(), run, run.Train.Data()))(t)
	groups, checks := "", 0
	for n := range turns.steps {
		step := train.Step{Rows: make([]int32, 48), Weights: make([]float32, 48)}
		step.Extras, step.Rates = make([]float32, 1), make([]float64, 2)
		turns.fill(n, &step)
		groups += map[[2]float64]string{{1e-2, 0}: "m", {0, 1e-4}: "v"}[[2]float64(step.Rates)]
		if step.Check {
			checks++
		}
	}
	// Iterations 51 to 99; checks fall on 63, 66, …, 99.
	if want := "mvmvvmvmvmvmvmvvmvmvmvmvmvvmvmvmvmvmvvmvmvmvmvmvv"; groups != want || checks != 13 {
		t.Errorf("turns %s with %d checks; want %s with 13", groups, checks, want)
	}
}

func TestVarianceFarFromTheDataIsTheGivenOne(t *testing.T) {
	s := vvtest.Must(Defaults("detlefsen", 60))(t)
	s.Steps, s.Patience, s.Detlefsen.Centres = 20, 0, 10
	run := Run{Train: Sample{X: normalColumn(60, "x"), Y: normalColumn(60, "y")}, FarVariance: []float64{42}}
	device := vvtest.Go(t)
	trainer := vvtest.Must(NewTrainer(device, s, run.Train.Shape()))(t)
	defer trainer.Close()
	result := vvtest.Must(trainer.Fit(t.Context(), run))(t)
	predictor := vvtest.Must(NewPredictor(device, s, trainer.Shape, result.Weights))(t)
	far := vvtest.Must(predictor.Predict(mat.NewDense(1, 1, []float64{30})))(t)
	vvtest.Near(t, "variance", far[0][0].Variance(), 42, 1e-3)
}

// The noise has a standard deviation of 0.1 on the left and 0.5 on the right. The best
// single variance scores 0.48 nats below the truth, and ignoring x altogether 1.56 below.
func TestDetlefsenLearnsAVarianceThatVaries(t *testing.T) {
	sample := func(rows int, purpose string) (s Sample, trueLL float64) {
		s = Sample{X: normalColumn(rows, purpose+" x"), Y: normalColumn(rows, purpose+" y")}
		for i := range rows {
			truth := distuv.Normal{Mu: s.X.At(i, 0), Sigma: 0.1}
			if truth.Mu > 0 {
				truth.Sigma = 0.5
			}
			s.Y.Set(i, 0, truth.Mu+truth.Sigma*s.Y.At(i, 0))
			trueLL += truth.LogProb(s.Y.At(i, 0)) / float64(rows)
		}
		return s, trueLL
	}
	training, _ := sample(300, "training")
	heldOut, trueLL := sample(200, "held-out")
	s := vvtest.Must(Defaults("detlefsen", 300))(t)
	s.Steps, s.Batch, s.Detlefsen.VarianceRate, s.Detlefsen.Centres = 800, 16, 0.02, 30
	trainer := vvtest.Must(NewTrainer(vvtest.Go(t), s, training.Shape()))(t)
	defer trainer.Close()
	result := vvtest.Must(trainer.Fit(t.Context(), Run{Train: training, HeldOut: heldOut}))(t)
	vvtest.Near(t, "the held-out log likelihood", result.Best.Score, trueLL, 0.25)
}
