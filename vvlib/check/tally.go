package check

import (
	"math"
	"math/rand/v2"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/predictive"
)

// Tally accumulates scores in constant memory.
type Tally struct {
	rng                    *rand.Rand
	rows, values           float64
	ll, crps               float64
	mean, variance, sample residuals
	pit                    [pitBins]int
}

type residuals struct{ sum, squares float64 }

func (r *residuals) add(x float64) {
	r.sum += x
	r.squares += x * x
}

func (r *residuals) biasAndRMSE(n float64) (bias, rmse float64) {
	return r.sum / n, math.Sqrt(r.squares / n)
}

// NewTally returns an empty tally whose predictive draws follow from seed.
func NewTally(seed uint64) *Tally { return &Tally{rng: random.Stream(seed, "check")} }

// Add scores one row: a prediction and an outcome for each target.
func (t *Tally) Add(predictions []predictive.Distribution, outcomes []float64) {
	t.rows++
	for i, d := range predictions {
		y := outcomes[i]
		t.ll += d.LogProb(y)
		t.crps += d.CRPS(y)
		t.addResiduals(d.Mean(), d.Variance(), d.Sample(t.rng), y)
		if p := d.CDF(y); !math.IsNaN(p) {
			t.pit[min(int(p*pitBins), pitBins-1)]++
		}
	}
}

// AddImage scores one row whose values have a joint density, from each one's
// predictive mean, standard deviation and draw. CRPS and coverage stay NaN.
func (t *Tally) AddImage(logDensity float64, mean, std, draw, outcomes []float32) {
	t.rows++
	t.ll += logDensity
	t.crps = math.NaN()
	for i, y := range outcomes {
		variance := float64(std[i]) * float64(std[i])
		t.addResiduals(float64(mean[i]), variance, float64(draw[i]), float64(y))
	}
}

func (t *Tally) addResiduals(mean, variance, draw, y float64) {
	miss := mean - y
	t.values++
	t.mean.add(miss)
	t.variance.add(variance - miss*miss)
	t.sample.add(draw - y)
}

// Scores returns the scores so far.
func (t *Tally) Scores() Scores {
	s := Scores{Rows: int(t.rows), LL: t.ll / t.rows, CRPS: t.crps / t.values, PIT: t.pit}
	s.Coverage90 = s.Coverage(1)
	s.MeanBias, s.MeanRMSE = t.mean.biasAndRMSE(t.values)
	s.VarBias, s.VarRMSE = t.variance.biasAndRMSE(t.values)
	s.SampleBias, s.SampleRMSE = t.sample.biasAndRMSE(t.values)
	return s
}
