package check_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/predictive"
)

// judged tallies a model of y = 100 + 3x + noise, where x and the noise are standard Normal.
func judged(rows int, seed uint64, model func(x float64) predictive.Normal) *check.Tally {
	tally, rng := check.NewTally(seed), random.Stream(seed, "rows")
	tally.Constants = []float64{100}
	for range rows {
		x := rng.NormFloat64()
		tally.Add([]predictive.Distribution{model(x)}, []float64{100 + 3*x + rng.NormFloat64()})
	}
	return tally
}

func line(shift, slope, scale float64) func(x float64) predictive.Normal {
	return func(x float64) predictive.Normal { return predictive.Normal{Loc: 100 + shift + slope*x, Scale: scale} }
}

// faults joins the statuses and claims of the findings that do not pass.
func faults(findings []check.Finding) string {
	var claims []string
	for _, f := range findings {
		if f.Status != check.Pass {
			claims = append(claims, f.Status+" "+f.Claim)
		}
	}
	return strings.Join(claims, "; ")
}

func TestFindingsNameEachFault(t *testing.T) {
	for want, model := range map[string]func(float64) predictive.Normal{
		"":                         line(0, 3, 1),
		"fail the mean is too low": line(-0.2, 3, 1),
		"fail the 90% intervals miss too often; fail the 50% intervals miss too often": line(0, 3, 0.7),
		"fail the 90% intervals are too wide; fail the 50% intervals are too wide":     line(0, 3, 1.5),
		"warn the model is not clearly better than a constant":                         line(0, 0, math.Sqrt(10)),
		"fail the model is worse than a constant":                                      line(0, -1, math.Sqrt(17)),
	} {
		if got := faults(judged(1000, 1, model).Findings(0, 1)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheTruthSeldomFails(t *testing.T) {
	const trials = 1000
	for _, rows := range []int{1, 10, 100} {
		alarms := 0
		for trial := range trials {
			if strings.Contains(faults(judged(rows, uint64(trial), line(0, 3, 1)).Findings(0, 1)), check.Fail) {
				alarms++
			}
		}
		if alarms > trials/50 {
			t.Errorf("with %d rows the true model failed %d times in %d", rows, alarms, trials)
		}
	}
}

func TestAFaultTooSmallToMatterPasses(t *testing.T) {
	findings := judged(100_000, 1, line(0.03, 3, 0.97)).Findings(0, 1)
	for _, f := range findings[:3] {
		if f.Status != check.Pass || !strings.Contains(f.Claim, "too little to matter") {
			t.Errorf("%s is %s", f, f.Status)
		}
	}
	vvtest.Near(t, "skill", findings[3].Value, 1-math.Sqrt(1/10.0), 0.005)
}

func TestChanceRangeIsTheBinomials(t *testing.T) {
	// scipy.stats.binom.ppf([0.0025, 0.9975], n, 0.9)
	for rows, want := range map[int][2]float64{20: {14, 20}, 200: {167, 191}, 1_000_000: {899157, 900841}} {
		scores := check.Scores{}
		scores.PIT[0] = rows
		low, high := scores.ChanceRange(0.9)
		tolerance := 1e-9 + 2e-6*float64(rows)
		vvtest.Near(t, "least count", low*float64(rows), want[0], tolerance)
		vvtest.Near(t, "greatest count", high*float64(rows), want[1], tolerance)
	}
}

func TestTargetsAreScoredApart(t *testing.T) {
	wide, narrow := predictive.Normal{Scale: 1.566}, predictive.Normal{Scale: 0.779} // They cover 99% and 80%.
	var predictions [][]predictive.Distribution
	var outcomes [][]float64
	byRow, atOnce, rng := check.NewTally(1), check.NewTally(1), random.Stream(1, "rows")
	for row := range 4000 {
		predictions = append(predictions, []predictive.Distribution{wide, narrow})
		outcomes = append(outcomes, []float64{rng.NormFloat64(), rng.NormFloat64()})
		byRow.Add(predictions[row], outcomes[row])
	}
	atOnce.AddRows(predictions, outcomes)
	if atOnce.Scores() != byRow.Scores() {
		t.Errorf("AddRows gave\n%s\nand Add\n%s", atOnce.Scores(), byRow.Scores())
	}
	vvtest.Near(t, "pooled coverage", atOnce.Scores().Coverage90, 0.895, 0.01)
	for target, want := range []float64{0.99, 0.8} {
		vvtest.Near(t, "coverage", atOnce.ScoresOf(target).Coverage90, want, 0.015)
		if f := atOnce.Findings(target, 2)[0]; f.Status != check.Fail {
			t.Errorf("%s is %s", f, f.Status)
		}
	}
}

// heaped is max(0, Y) for a Normal Y, as far as coverage can tell.
type heaped struct{ predictive.Normal }

func (h heaped) Sample(rng *rand.Rand) float64 { return max(0, h.Normal.Sample(rng)) }

func (h heaped) Below(y float64) float64 {
	if y <= 0 {
		return 0
	}
	return h.CDF(y)
}

func TestIntervalsHoldOnAHeap(t *testing.T) {
	truth := heaped{predictive.Normal{Loc: -1, Scale: 1}} // 84% zeros.
	tally, rng := check.NewTally(1), random.Stream(1, "rows")
	for range 5000 {
		tally.Add([]predictive.Distribution{truth}, []float64{truth.Sample(rng)})
	}
	vvtest.Near(t, "share inside the bounds", tally.Scores().Coverage90, 0.95, 0.01)
	findings := tally.Findings(0, 1)
	if got := faults(findings[:2]); got != "" || !strings.Contains(findings[0].Evidence, "heap") {
		t.Errorf("the findings are %v", findings)
	}
}

func (h heaped) LogProb(y float64) float64 {
	if y < 0 {
		return math.Inf(-1)
	}
	return h.Normal.LogProb(y)
}

func TestImpossibleOutcomesAreCounted(t *testing.T) {
	for rows, want := range map[int]string{50: check.Fail, 500: check.Warn} {
		tally := check.NewTally(1)
		for row := range rows {
			tally.Add([]predictive.Distribution{heaped{predictive.Normal{Scale: 100}}}, []float64{float64(row - 2)})
		}
		f := tally.Findings(0, 1)[3]
		if f.Name != "support" || f.Status != want || !strings.Contains(f.Evidence, fmt.Sprint("2 of the ", rows)) {
			t.Errorf("%s is %s", f, f.Status)
		}
	}
}

// claims is 0 nine times in ten, and otherwise log-Normal. It states its mean and variance times the given factors.
type claims struct {
	predictive.Normal
	meanFactor, varianceFactor float64
}

func (c claims) Mean() float64     { return c.meanFactor * 0.1 * math.Exp(0.5) }
func (c claims) Variance() float64 { return c.varianceFactor * (0.1*math.Exp(2) - 0.01*math.E) }

func (c claims) CDF(y float64) float64 { return 0.9 + 0.1*c.Normal.CDF(math.Log(y)) }

func TestBiasUnderRareLargeOutcomes(t *testing.T) {
	failures := func(trials, rows int, meanFactor, varianceFactor float64) (count float64) {
		model, rng := claims{predictive.Normal{Scale: 1}, meanFactor, varianceFactor}, random.Stream(1, "claims")
		for range trials {
			tally := check.NewTally(1)
			for range rows {
				y := 0.0
				if rng.Float64() < 0.1 {
					y = math.Exp(rng.NormFloat64())
				}
				tally.Add([]predictive.Distribution{model}, []float64{y})
			}
			if tally.Findings(0, 1)[2].Status == check.Fail {
				count++
			}
		}
		return count / float64(trials)
	}
	for _, rows := range []int{30, 100, 1000} {
		vvtest.Near(t, fmt.Sprint("false alarms on ", rows, " rows"), failures(400, rows, 1, 1), 0, 0.02)
	}
	vvtest.Near(t, "alarms at half the mean, under a wild variance", failures(50, 2000, 0.5, 100), 1, 0.1)
}
