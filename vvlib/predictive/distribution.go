// Package predictive holds predictive distributions as plain float64 values.
package predictive

import "math/rand/v2"

// Distribution is a belief about one number.
type Distribution interface {
	Mean() float64
	// Variance may be +Inf for heavy tails.
	Variance() float64
	// LogProb is the log density at y or, at a value with a probability of its own, the log of that.
	LogProb(y float64) float64
	CDF(y float64) float64
	// Quantile is the least y whose CDF reaches p, for p in [0, 1].
	Quantile(p float64) float64
	Sample(rng *rand.Rand) float64
	// CRPS is the continuous ranked probability score ∫ (CDF(t) − 1[t ≥ y])² dt
	// of the outcome y. Lower is better.
	CRPS(y float64) float64
	// Affine is the distribution of shift + scale·Y, for scale > 0.
	Affine(shift, scale float64) Distribution
}

// Interval returns the central interval that holds the given share of d.
func Interval(d Distribution, level float64) (lower, upper float64) {
	return d.Quantile((1 - level) / 2), d.Quantile((1 + level) / 2)
}

// Below is P(Y < y). It is less than the CDF only at an atom: a value, such as a
// count, that has a probability of its own.
func Below(d Distribution, y float64) float64 {
	if atomic, ok := d.(interface{ Below(y float64) float64 }); ok {
		return atomic.Below(y)
	}
	return d.CDF(y)
}
