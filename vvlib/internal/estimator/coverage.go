package estimator

// Covered is the chance that an outcome's randomised PIT lies in the central interval of a level.
// That PIT is uniform between P(Y < y) and P(Y ≤ y), which differ only on an atom.
func Covered(below, upTo, level float64) float64 {
	low, high := (1-level)/2, (1+level)/2
	switch {
	case low <= below && upTo <= high:
		return 1
	case upTo <= low || high <= below:
		return 0
	}
	return (min(high, upTo) - max(low, below)) / (upTo - below)
}
