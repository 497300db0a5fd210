package check

import (
	"math"
	"math/rand/v2"

	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/predictive"
)

// Tally accumulates scores in constant memory, pooled and for each target.
type Tally struct {
	// Constants, if set before the first row, has a value for each target, such as its training
	// average. Findings then says whether the model predicts better than that value does.
	Constants []float64

	draws, places *rand.Rand // For predictive draws, and for an outcome's place on a heap.
	rows          int
	pooled        sums
	targets       []sums
}

// NewTally returns an empty tally whose predictive draws follow from seed.
func NewTally(seed uint64) *Tally {
	return &Tally{draws: random.Stream(seed, "check"), places: random.Stream(seed, "places on heaps")}
}

// measurement is what one prediction says about its outcome.
type measurement struct {
	outcome, mean, variance float64
	ll, crps                float64
	lean                    float64 // P(Y ≤ mean) − ½, which is positive where the long tail is the upper one.
	below, atMost           float64 // P(Y < outcome) and P(Y ≤ outcome), which differ on a heap.
}

func measure(d predictive.Distribution, y float64) measurement {
	mean := d.Mean()
	return measurement{
		outcome: y, mean: mean, variance: d.Variance(), lean: d.CDF(mean) - 0.5,
		ll: d.LogProb(y), crps: d.CRPS(y),
		below: predictive.Below(d, y), atMost: d.CDF(y),
	}
}

// Add scores one row: a prediction and an outcome for each target.
func (t *Tally) Add(predictions []predictive.Distribution, outcomes []float64) {
	t.rows++
	for target, d := range predictions {
		t.record(target, d, measure(d, outcomes[target]))
	}
}

// AddRows gives what Add would, row by row, and uses all cores. Both arguments are [row][target].
func (t *Tally) AddRows(predictions [][]predictive.Distribution, outcomes [][]float64) {
	const chunkRows = 64
	measurements := make([][]measurement, len(predictions))
	_ = parallel.Chunks(len(predictions), chunkRows, func(first, end int) error { // No part can fail.
		for row := first; row < end; row++ {
			for target, d := range predictions[row] {
				measurements[row] = append(measurements[row], measure(d, outcomes[row][target]))
			}
		}
		return nil
	})
	for row := range predictions {
		t.rows++
		for target, d := range predictions[row] {
			t.record(target, d, measurements[row][target])
		}
	}
}

func (t *Tally) record(target int, d predictive.Distribution, m measurement) {
	if target == len(t.targets) {
		t.targets = append(t.targets, sums{})
	}
	draw := d.Sample(t.draws)
	// The randomised PIT (Smith, 1985) is uniform under a calibrated model, heaps or not.
	pit := m.below + t.places.Float64()*(m.atMost-m.below)
	t.pooled.add(m, draw, pit)
	t.targets[target].add(m, draw, pit)
	if target < len(t.Constants) {
		miss, constantMiss := m.mean-m.outcome, t.Constants[target]-m.outcome
		t.targets[target].constant.add(constantMiss)
		t.targets[target].gain.add(constantMiss*constantMiss - miss*miss)
	}
}

// AddImage scores one row whose values have a joint density, from each one's
// predictive mean, standard deviation and draw. CRPS and coverage stay NaN.
func (t *Tally) AddImage(logDensity float64, mean, std, draw, outcomes []float32) {
	t.rows++
	t.pooled.ll += logDensity
	t.pooled.crps, t.pooled.inside90 = math.NaN(), math.NaN()
	for i, y := range outcomes {
		variance := float64(std[i]) * float64(std[i])
		t.pooled.addResiduals(float64(mean[i]), variance, float64(draw[i]), float64(y))
	}
}

// Scores returns the scores so far, pooled over targets.
func (t *Tally) Scores() Scores { return t.pooled.scores(t.rows) }

// ScoresOf returns the scores so far of one target, counted from 0. There must have been a row.
func (t *Tally) ScoresOf(target int) Scores { return t.targets[target].scores(t.rows) }

// sums are over outcomes.
type sums struct {
	ll, crps, inside90     float64
	mean, variance, sample moments // Of the three residuals.
	pit                    [pitBins]int

	predictedVariance, magnitude float64 // Σ v and Σ |y|.
	lean                         float64
	impossible                   float64 // Outcomes of probability 0.
	constant                     moments // Of a constant's residual.
	gain                         moments // Of the constant's squared residual less the model's.
}

func (s *sums) add(m measurement, draw, pit float64) {
	s.ll += m.ll
	s.crps += m.crps
	s.predictedVariance += m.variance
	s.lean += m.lean
	s.magnitude += math.Abs(m.outcome)
	s.addResiduals(m.mean, m.variance, draw, m.outcome)
	if m.atMost >= 0.05 && m.below < 0.95 {
		s.inside90++
	}
	if math.IsInf(m.ll, -1) {
		s.impossible++
	}
	if !math.IsNaN(pit) {
		s.pit[min(int(pit*pitBins), pitBins-1)]++
	}
}

func (s *sums) addResiduals(mean, variance, draw, y float64) {
	miss := mean - y
	s.mean.add(miss)
	s.variance.add(variance - miss*miss)
	s.sample.add(draw - y)
}

func (s *sums) scores(rows int) Scores {
	outcomes := s.mean.count
	return Scores{
		Rows: rows, LL: s.ll / float64(rows), CRPS: s.crps / outcomes,
		MeanBias: s.mean.average(), MeanRMSE: s.mean.rootMeanSquare(),
		VarBias: s.variance.average(), VarRMSE: s.variance.rootMeanSquare(),
		SampleBias: s.sample.average(), SampleRMSE: s.sample.rootMeanSquare(),
		Coverage90: s.inside90 / outcomes, PIT: s.pit,
	}
}

type moments struct{ count, sum, squares float64 }

func (m *moments) add(x float64) {
	m.count++
	m.sum += x
	m.squares += x * x
}

func (m *moments) average() float64        { return m.sum / m.count }
func (m *moments) meanSquare() float64     { return m.squares / m.count }
func (m *moments) rootMeanSquare() float64 { return math.Sqrt(m.meanSquare()) }

// sampleVariance is 0 for one value.
func (m *moments) sampleVariance() float64 {
	return max(0, m.squares-m.sum*m.average()) / max(1, m.count-1)
}
