// Package check scores predictive distributions against what happened: the
// paper's seven posterior predictive checks, CRPS and interval coverage. It also
// says in plain words whether a model holds up, against what chance allows.
package check

// pitBins is the number of bins of Scores.PIT. Each holds 5% of a calibrated model's outcomes.
const pitBins = 20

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
	// CRPS is the continuous ranked probability score, ∫ (CDF(t) − 1[t ≥ y])² dt. Lower is better.
	CRPS float64
	// Coverage90 is the share of outcomes inside the central 90% interval, bounds included. Where
	// many outcomes are equal, as counts or a heap at zero are, a calibrated model covers more than 90%.
	Coverage90 float64
	// PIT counts outcomes by their predictive CDF, the probability integral transform,
	// in 20 equal bins. A calibrated model fills them evenly, since an outcome on a heap
	// takes a random place between the CDF's values just below the heap and at it.
	PIT [pitBins]int
}

// Coverage is the share of outcomes in the central interval that leaves out
// that many bins of the PIT at each end. A heap on a bound counts in part.
func (s Scores) Coverage(tailBins int) float64 {
	inside, all := 0, 0
	for bin, count := range s.PIT {
		all += count
		if tailBins <= bin && bin < pitBins-tailBins {
			inside += count
		}
	}
	return float64(inside) / float64(all)
}
