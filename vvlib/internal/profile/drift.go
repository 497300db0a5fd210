package profile

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Shift says how the cells of a column differ from those of training.
type Shift struct {
	// Distance runs from 0, for equal distributions, to 1, for ones that do not overlap.
	Distance float64
	// Chance is a distance that two samples of one distribution seldom pass.
	Chance float64

	// Cells and Cut name the cells whose share of the rows changed the most, from Before to After.
	Cells         Cells
	Cut           float64
	Before, After float64
}

// Cells is a set of cells, told by a cut.
type Cells int

// The sets.
const (
	Missing Cells = iota
	Below         // Numbers under the cut.
	AtMost        // Numbers up to the cut.
	Equal         // The category that the cut stands for.
	Rare          // Categories that have no cut.
)

// ShiftOfNumbers measures the Kolmogorov–Smirnov distance, the greatest gap between two
// CDFs, with missing cells last. Chance is passed with probability falseAlarm at most:
//
//	chance = √(ln(2/falseAlarm) · (1/n + 1/m) / 2), for samples of n and m rows.
func (h Histogram) ShiftOfNumbers(cells []float64, falseAlarm float64) Shift {
	before, after := h.shares(), h.recount(cells).shares()
	missing := h.missingBin()
	s := Shift{Cells: Missing, Before: before[missing], After: after[missing]}
	s.Chance = math.Sqrt(math.Log(2/falseAlarm) * h.noise(cells) / 2)

	floats.CumSum(before, before)
	floats.CumSum(after, after)
	widest := widestGap(before, after)
	s.Distance = math.Abs(after[widest] - before[widest])
	if math.Abs(s.After-s.Before) >= s.Distance/2 { // Missing cells are most of the change.
		return s
	}
	cut, holdsIt := h.cutOf(widest)
	s.Cells, s.Cut, s.Before, s.After = Below, cut, before[widest], after[widest]
	if holdsIt {
		s.Cells = AtMost
	}
	return s
}

// ShiftOfCategories measures the total variation distance, the share of rows that would have to
// change category. Chance is a bound on its mean, plus McDiarmid's bound on the rest:
//
//	chance = ½ Σ √(p(1 − p)(1/n + 1/m)) + √(ln(1/falseAlarm) · (1/n + 1/m) / 2), over the shares p.
func (h Histogram) ShiftOfCategories(cells []float64, falseAlarm float64) Shift {
	before, after := h.expectedCategories(), h.recount(cells).shares()
	noise := h.noise(cells)
	s := Shift{Distance: floats.Distance(before, after, 1) / 2, Chance: math.Sqrt(math.Log(1/falseAlarm) * noise / 2)}
	for _, p := range before {
		s.Chance += math.Sqrt(p*(1-p)*noise) / 2
	}

	widest := widestGap(before, after)
	cut, holdsIt := h.cutOf(widest)
	s.Cut, s.Before, s.After = cut, before[widest], after[widest]
	switch {
	case holdsIt:
		s.Cells = Equal
	case widest == h.missingBin():
		s.Cells = Missing
	default:
		s.Cells, s.Before, s.After = Rare, 0, 0
		for bin := 0; bin < h.missingBin(); bin += 2 {
			s.Before += before[bin]
			s.After += after[bin]
		}
	}
	return s
}

// expectedCategories is the share of fresh rows in each bin.
// The singles stand for new categories, which read as missing.
func (h Histogram) expectedCategories() []float64 {
	expected := Histogram{Cuts: h.Cuts, Counts: slices.Clone(h.Counts)}
	for bin, count := range h.Singles {
		expected.Counts[bin] -= count
		expected.Counts[h.missingBin()] += count
	}
	return expected.shares()
}

// noise is 1/n + 1/m, to which the variance of a difference of two shares is proportional.
func (h Histogram) noise(cells []float64) float64 { return 1/float64(h.rows()) + 1/float64(len(cells)) }

func widestGap(a, b []float64) int {
	widest := 0
	for i := range a {
		if math.Abs(a[i]-b[i]) > math.Abs(a[widest]-b[widest]) {
			widest = i
		}
	}
	return widest
}
