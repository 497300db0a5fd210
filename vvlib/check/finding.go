package check

import (
	"fmt"
	"math"

	"github.com/vv/vv/vvlib/internal/numtext"
)

// The statuses of a Finding.
const (
	Pass = "pass"
	Warn = "warn" // Worth reading, and no reason to stop a pipeline.
	Fail = "fail"
)

// Finding answers one question about a model, by setting a measurement against what chance allows.
// Chance assumes that rows are independent.
type Finding struct {
	// Name is that of the question. A Tally asks "intervals90", "intervals50", "bias", "skill" and "support".
	Name string `json:"name"`
	// Status is Fail if the measurement is beyond chance, and far enough to matter.
	Status string `json:"status"`
	// Claim is the answer in a few words, and Evidence gives the figures. Neither is a whole sentence.
	Claim    string `json:"claim"`
	Evidence string `json:"evidence"`
	// Value is the measurement, which chance alone keeps from ChanceLow to ChanceHigh.
	Value      float64 `json:"value"`
	ChanceLow  float64 `json:"chance_low"`
	ChanceHigh float64 `json:"chance_high"`
}

// String joins the claim and the evidence.
func (f Finding) String() string { return f.Claim + ": " + f.Evidence }

func (f Finding) withinChance() bool { return f.ChanceLow <= f.Value && f.Value <= f.ChanceHigh }

// With enough rows every model is wrong beyond chance. These are the least faults that matter.
const (
	tolerance90 = 0.02 // Of the coverage of 90% intervals: a Normal's width is then 6% off.
	tolerance50 = 0.05 // Of the coverage of 50% intervals.
	// A bias matters from the lesser of two shares: of the RMSE, and of the outcomes' average size.
	biasOfRMSE, biasOfSize = 0.1, 0.05
	toleranceSkill         = 0.02 // Of a constant's RMSE.
	toleranceSupport       = 0.01 // Of the outcomes, that the model holds to be impossible.
)

// Findings says of one target whether its intervals hold, whether its mean is biased and, given
// Constants, whether it beats one. A last finding tells of any outcomes of probability 0.
//
// among is how many targets or groups of rows are judged together. Chance
// allows the more the more there are, so that false alarms stay as rare as for one.
func (t *Tally) Findings(target, among int) []Finding {
	s, rate := &t.targets[target], falseAlarm/float64(among)
	scores := t.ScoresOf(target)
	wide, narrow := intervals(scores, 90, tolerance90, rate), intervals(scores, 50, tolerance50, rate)
	if numtext.Percent(scores.Coverage90) != numtext.Percent(wide.Value) {
		wide.Evidence += fmt.Sprintf("; a heap of outcomes on a bound counts in part, and counted whole they cover %s",
			numtext.Percent(scores.Coverage90))
	}
	findings := []Finding{wide, narrow, s.bias(rate)}
	if target < len(t.Constants) {
		findings = append(findings, s.skill(t.Constants[target], rate))
	}
	if s.impossible > 0 {
		findings = append(findings, s.support())
	}
	return findings
}

// support reports outcomes that the model rules out, such as a negative count. Chance allows none.
func (s *sums) support() Finding {
	f := Finding{Name: "support", Status: Warn, Value: s.impossible / s.mean.count}
	if f.Value > toleranceSupport {
		f.Status = Fail
	}
	f.Claim = "some outcomes are values that the model rules out"
	f.Evidence = fmt.Sprintf("it gives no probability to %.0f of the %.0f, which makes the LL −Inf; "+
		"if they are no mistake, fit again with them or with a wider --kind", s.impossible, s.mean.count)
	return f
}

// intervals judges the central intervals of a level, in percent.
func intervals(scores Scores, level int, tolerance, rate float64) Finding {
	stated, tailBins := float64(level)/100, (100-level)*pitBins/200
	f := Finding{Name: fmt.Sprint("intervals", level), Status: Pass, Value: scores.Coverage(tailBins)}
	f.ChanceLow, f.ChanceHigh = binomialRange(scores.outcomes(), stated, rate)
	f.Evidence = fmt.Sprintf("they cover %s of the outcomes, and chance allows %s to %s",
		numtext.Percent(f.Value), numtext.Percent(f.ChanceLow), numtext.Percent(f.ChanceHigh))

	f.Claim = fmt.Sprintf("the %d%% intervals ", level)
	switch {
	case f.withinChance():
		f.Claim += "hold"
	case math.Abs(f.Value-stated) <= tolerance:
		f.Claim += "are off by too little to matter"
	case f.Value > stated:
		f.Status, f.Claim = Fail, f.Claim+"are too wide"
	default:
		f.Status, f.Claim = Fail, f.Claim+"miss too often"
	}
	return f
}

// bias is a t-test of the mean's residuals.
func (s *sums) bias(rate float64) Finding {
	f := Finding{Name: "bias", Status: Pass, Value: s.mean.average()}
	f.ChanceLow, f.ChanceHigh = s.chanceOfBias(rate)
	direction, allowed := "too high", f.ChanceHigh
	if f.Value < 0 {
		direction, allowed = "too low", -f.ChanceLow
	}
	f.Evidence = fmt.Sprintf("on average it is %s %s, and chance allows %s",
		numtext.Brief(math.Abs(f.Value)), direction, numtext.Brief(allowed))

	tolerance := min(biasOfRMSE*s.mean.rootMeanSquare(), biasOfSize*s.magnitude/s.mean.count)
	switch {
	case f.withinChance():
		f.Claim = "the mean shows no bias"
	case math.Abs(f.Value) <= tolerance:
		f.Claim = "the mean is off by too little to matter"
	default:
		f.Status, f.Claim = Fail, "the mean is "+direction
	}
	return f
}

// chanceOfBias allows more on one side. A sample often lacks the rare outcomes of a long upper tail. A right
// mean then looks too high, while the residuals understate the variance, so on that side the model's own counts.
func (s *sums) chanceOfBias(rate float64) (low, high float64) {
	// The model's variance may pass the residuals' by a factor of 1 + inflationRows/rows, up to
	// mostInflation. So a model with wild tails cannot excuse any bias.
	const inflationRows, mostInflation = 2000, 10
	const fewForSpread = 10 // Fewer residuals say too little of their own spread, on either side.
	rows, observed := s.mean.count, s.mean.sampleVariance()
	inflation := min(mostInflation, 1+inflationRows/rows)
	predicted := min(s.predictedVariance/rows, inflation*s.mean.meanSquare())

	plain, wider := chanceOfAverage(observed, rows, rate), chanceOfAverage(max(observed, predicted), rows, rate)
	switch {
	case rows < fewForSpread:
		return -wider, wider
	case s.lean < 0:
		return -wider, plain
	}
	return -plain, wider
}

// skill is a paired t-test of the model's squared residuals against a constant's. Its value is 1 − RMSE / RMSE₀.
func (s *sums) skill(constant, rate float64) Finding {
	skillOf := func(gain float64) float64 { return 1 - math.Sqrt(max(0, 1-gain/s.constant.meanSquare())) }
	chance := chanceOfAverage(s.gain.sampleVariance(), s.gain.count, rate)
	f := Finding{Name: "skill", Value: skillOf(s.gain.average())}
	f.ChanceLow, f.ChanceHigh = skillOf(-chance), skillOf(chance)

	f.Evidence = fmt.Sprintf("its RMSE is %s against %s for always predicting %s",
		numtext.Brief(s.mean.rootMeanSquare()), numtext.Brief(s.constant.rootMeanSquare()), numtext.Brief(constant))
	if s.constant.squares == 0 || s.gain.count < 2 {
		f.Status, f.Claim = Warn, "these rows cannot show whether the model beats a constant"
		return f
	}
	direction, allowed := "less", f.ChanceHigh
	if f.Value < 0 {
		direction, allowed = "more", -f.ChanceLow
	}
	f.Evidence += fmt.Sprintf(", which is %s %s, and chance allows %s",
		numtext.Percent(math.Abs(f.Value)), direction, numtext.Percent(allowed))

	switch {
	case f.Value > max(f.ChanceHigh, toleranceSkill):
		f.Status, f.Claim = Pass, "the model beats a constant"
	case f.Value < min(f.ChanceLow, -toleranceSkill):
		f.Status, f.Claim = Fail, "the model is worse than a constant"
	default:
		f.Status, f.Claim = Warn, "the model is not clearly better than a constant"
	}
	return f
}
