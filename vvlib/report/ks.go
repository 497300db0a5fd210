package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// tieLevel is the p-value from which the paper calls two methods tied.
const tieLevel = 0.05

// ties reports whether an exact two-sided Kolmogorov–Smirnov test fails to tell
// two samples apart. Samples too small for any test to do so do not tie.
func ties(a, b []float64) bool {
	if !canTest(len(a), len(b)) {
		return false
	}
	distance := stat.KolmogorovSmirnov(slices.Sorted(slices.Values(a)), nil, slices.Sorted(slices.Values(b)), nil)
	return ksPValue(len(a), len(b), distance) >= tieLevel
}

func canTest(n, m int) bool { return n > 0 && m > 0 && ksPValue(n, m, 1) < tieLevel }

// ksPValue is P(D ≥ distance) for samples of sizes n and m from one distribution.
//
// Merging the samples walks a random path from (0, 0) to (n, m). reached[j] is
// the chance that a path to (i, j) has strayed that far from the diagonal.
func ksPValue(n, m int, distance float64) float64 {
	limit := int(math.Round(distance * float64(n*m)))
	reached := make([]float64, m+1)
	for i := range n + 1 {
		for j := range m + 1 {
			switch gap := i*m - j*n; {
			case max(gap, -gap) >= limit:
				reached[j] = 1
			case j > 0:
				reached[j] = (float64(i)*reached[j] + float64(j)*reached[j-1]) / float64(i+j)
			}
		}
	}
	return reached[m]
}
