package check

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Metric is one field of Scores.
type Metric struct {
	Name    string                 // In CSV and JSON.
	Label   string                 // For people.
	Of      func(*Scores) *float64 // Finds the field, to read or to set.
	Meaning string                 // A line on how to read it.
}

// PaperMetrics lists the paper's seven checks, in its order.
func PaperMetrics() []Metric {
	return []Metric{
		{"ll", "LL", func(s *Scores) *float64 { return &s.LL },
			"Log likelihood of an outcome. Higher is better; use it to compare models."},
		{"mean_bias", "Mean bias", func(s *Scores) *float64 { return &s.MeanBias },
			"Predicted mean less the outcome, on average. Above 0 is too high."},
		{"mean_rmse", "Mean RMSE", func(s *Scores) *float64 { return &s.MeanRMSE },
			"The typical error of the mean, in the target's units. Lower is better."},
		{"var_bias", "Variance bias", func(s *Scores) *float64 { return &s.VarBias },
			"Predicted variance less the squared error. Below 0 is overconfident."},
		{"var_rmse", "Variance RMSE", func(s *Scores) *float64 { return &s.VarRMSE },
			"How far the variance is from the squared error. Lower is better."},
		{"sample_bias", "Sample bias", func(s *Scores) *float64 { return &s.SampleBias },
			"A random draw less the outcome, on average. Near 0 is best."},
		{"sample_rmse", "Sample RMSE", func(s *Scores) *float64 { return &s.SampleRMSE },
			"The typical error of a draw. About 1.4 times the mean's RMSE is right."},
	}
}

// Metrics lists the paper's checks, then CRPS and coverage.
func Metrics() []Metric {
	return append(PaperMetrics(),
		Metric{"crps", "CRPS", func(s *Scores) *float64 { return &s.CRPS },
			"The error of the whole distribution, in the target's units. Lower is better."},
		Metric{"coverage90", "90% coverage", func(s *Scores) *float64 { return &s.Coverage90 },
			"Share of outcomes inside the 90% interval: 0.9, or more if many are equal."},
	)
}

// Metrics lists those that the scores have. Images have no CDF, and so only the paper's.
func (s Scores) Metrics() []Metric {
	if s.PIT == [pitBins]int{} {
		return PaperMetrics()
	}
	return Metrics()
}

// MarshalJSON writes one object, with null for a score that is not finite.
func (s Scores) MarshalJSON() ([]byte, error) {
	out := fmt.Appendf(nil, `{"rows":%d`, s.Rows)
	for _, m := range Metrics() {
		text := "null"
		if v := *m.Of(&s); !math.IsNaN(v) && !math.IsInf(v, 0) {
			text = strconv.FormatFloat(v, 'g', -1, 64)
		}
		out = fmt.Appendf(out, `,%q:%s`, m.Name, text)
	}
	return append(out, '}'), nil
}

// String lists the scores, one to a line.
func (s Scores) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%-14s %d", "Rows", s.Rows)
	for _, m := range s.Metrics() {
		fmt.Fprintf(&b, "\n%-14s %.4g", m.Label, *m.Of(&s))
	}
	return b.String()
}
