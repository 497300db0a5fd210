// Package check scores predictive distributions against what happened: the
// paper's seven posterior predictive checks, CRPS and interval coverage.
package check

import (
	"math"
	"math/rand/v2"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/predictive"
)

// Bins is the number of bins of Scores.PIT.
const Bins = 20

// Scores are pooled over rows and targets, in the targets' units.
//
// With predictive mean m, variance v and one draw y*, the residuals are m − y
// for the mean, v − (m − y)² for the variance and y* − y for the sample. Each
// has a bias, its mean, and an RMSE.
type Scores struct {
	Rows int
	// LL is the log predictive density, summed over targets and averaged over rows.
	LL                     float64
	MeanBias, MeanRMSE     float64
	VarBias, VarRMSE       float64
	SampleBias, SampleRMSE float64
	CRPS                   float64
	// Coverage90 is the share of outcomes inside the central 90% interval.
	Coverage90 float64
	// PIT counts outcomes by their predictive CDF, in equal bins. A calibrated
	// model fills them evenly.
	PIT [Bins]int
}

// Tally accumulates scores in constant memory.
type Tally struct {
	rng                    *rand.Rand
	rows, values           float64
	ll, crps               float64
	mean, variance, sample residuals
	pit                    [Bins]int
}

type residuals struct{ sum, squares float64 }

func (r *residuals) add(x float64) { r.sum, r.squares = r.sum+x, r.squares+x*x }

func (r *residuals) biasAndRMSE(n float64) (float64, float64) {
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
			t.pit[min(int(p*Bins), Bins-1)]++
		}
	}
}

// AddImage scores one row whose values have a joint density, from each one's
// predictive mean, standard deviation and draw. CRPS and coverage stay NaN.
func (t *Tally) AddImage(logDensity float64, mean, std, draw, outcomes []float32) {
	t.rows, t.ll, t.crps = t.rows+1, t.ll+logDensity, math.NaN()
	for i, y := range outcomes {
		t.addResiduals(float64(mean[i]), float64(std[i])*float64(std[i]), float64(draw[i]), float64(y))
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

// Coverage is the share of outcomes in the central interval that leaves out
// that many bins of the PIT at each end.
func (s Scores) Coverage(tailBins int) float64 {
	inside, all := 0, 0
	for bin, count := range s.PIT {
		if all += count; tailBins <= bin && bin < Bins-tailBins {
			inside += count
		}
	}
	return float64(inside) / float64(all)
}
