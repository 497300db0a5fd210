package profile

import (
	"math"
	"slices"
)

// Histogram counts the cells of one column. Each cut has a bin of its own, so that
// a heap of equal numbers, or a common category, is never mixed with its neighbours:
//
//	bin   0         1         2         …  2k           2k+1
//	cell  < cut 0   = cut 0   < cut 1   …  > last cut   missing
type Histogram struct {
	// Cuts are the k distinct values among evenly spaced quantiles, in ascending order.
	Cuts   []float64 `json:"cuts"`
	Counts []int     `json:"counts"`
	// Singles, if not nil, has the part of each count whose category no other row has.
	// About as many fresh rows are of a category that is new (Good, 1953).
	Singles []int `json:"singles,omitempty"`
}

// newHistogram counts the given rows of a column.
func newHistogram(column []float64, rows []int, quantiles int) Histogram {
	var sample, present []float64
	for _, row := range rows {
		sample = append(sample, column[row])
		if !math.IsNaN(column[row]) {
			present = append(present, column[row])
		}
	}
	slices.Sort(present)
	var h Histogram
	for i := 0; i < quantiles && len(present) > 0; i++ {
		level := (float64(i) + 0.5) / float64(quantiles)
		h.Cuts = append(h.Cuts, present[int(level*float64(len(present)))])
	}
	h.Cuts = slices.Compact(h.Cuts)
	h = h.recount(sample)
	if single := singles(column, sample); len(single) > 0 {
		h.Singles = h.recount(single).Counts
	}
	return h
}

// singles keeps the cells of a sample that the whole column has only once.
// It keeps none of a column that cannot hold the indices of categories.
func singles(column, sample []float64) []float64 {
	counts := make([]int32, len(column))
	for _, cell := range column {
		switch {
		case math.IsNaN(cell):
		case cell < 0 || cell >= float64(len(counts)) || cell != math.Trunc(cell):
			return nil
		default:
			counts[int(cell)]++
		}
	}
	return slices.DeleteFunc(slices.Clone(sample), func(cell float64) bool {
		return math.IsNaN(cell) || counts[int(cell)] > 1
	})
}

// recount puts other cells in the same bins.
func (h Histogram) recount(cells []float64) Histogram {
	other := Histogram{Cuts: h.Cuts, Counts: make([]int, h.missingBin()+1)}
	for _, cell := range cells {
		other.Counts[h.bin(cell)]++
	}
	return other
}

func (h Histogram) missingBin() int { return 2*len(h.Cuts) + 1 }

func (h Histogram) bin(cell float64) int {
	if math.IsNaN(cell) {
		return h.missingBin()
	}
	cutsBelow, onCut := slices.BinarySearch(h.Cuts, cell)
	if onCut {
		return 2*cutsBelow + 1
	}
	return 2 * cutsBelow
}

// cutOf is the cut that a bin holds or lies just below. The bins above the last cut have none, and give NaN.
func (h Histogram) cutOf(bin int) (cut float64, holdsIt bool) {
	if bin/2 >= len(h.Cuts) {
		return math.NaN(), false
	}
	return h.Cuts[bin/2], bin%2 == 1
}

func (h Histogram) rows() int {
	total := 0
	for _, count := range h.Counts {
		total += count
	}
	return total
}

// shares is the share of the rows in each bin.
func (h Histogram) shares() []float64 {
	rows := float64(h.rows())
	shares := make([]float64, len(h.Counts))
	for bin, count := range h.Counts {
		shares[bin] = float64(count) / rows
	}
	return shares
}

// quantile is the cut next to the cell that has that share of the rows below it. Missing cells come last.
func (h Histogram) quantile(level float64) float64 {
	rank := level * float64(h.rows())
	bin, counted := 0, h.Counts[0]
	for float64(counted) <= rank && bin < h.missingBin() {
		bin++
		counted += h.Counts[bin]
	}
	if bin == h.missingBin() {
		return math.NaN()
	}
	cut := bin / 2
	inLowerHalf := rank < float64(counted)-float64(h.Counts[bin])/2
	if bin%2 == 0 && inLowerHalf {
		cut--
	}
	return h.Cuts[max(0, min(cut, len(h.Cuts)-1))]
}

func (h Histogram) valid() bool {
	if len(h.Counts) != h.missingBin()+1 || slices.Min(h.Counts) < 0 || h.rows() <= 0 {
		return false
	}
	if h.Singles != nil && len(h.Singles) != len(h.Counts) {
		return false
	}
	return slices.IsSorted(h.Cuts) && (len(h.Cuts) > 0 || h.Counts[0] == 0)
}
