package encode

import (
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/predictive"
)

// Scale standardises one column.
type Scale struct {
	Mean float64 `json:"mean"`
	Std  float64 `json:"std"` // Of the population; 0 for a constant column.
}

// ScaleOf measures values, whose weights may be nil.
func ScaleOf(values, weights []float64) Scale {
	// Rounding would give a constant column a tiny std, and blow its noise up.
	if floats.Min(values) == floats.Max(values) {
		return Scale{Mean: values[0]}
	}
	mean, variance := stat.PopMeanVariance(values, weights)
	return Scale{Mean: mean, Std: math.Sqrt(variance)}
}

// RobustScaleOf is ScaleOf after the most extreme hundredth at each end is drawn
// in, so that a few wild values do not squeeze all the others together.
func RobustScaleOf(values, weights []float64) Scale {
	const mostSorted = 50_000 // A sample of this size finds the hundredths well enough.
	var sorted []float64
	for i := 0; i < len(values); i += 1 + len(values)/mostSorted {
		sorted = append(sorted, values[i])
	}
	slices.Sort(sorted)
	tail := min(1+len(sorted)/100, (len(sorted)-1)/2)
	low, high := sorted[tail], sorted[len(sorted)-1-tail]
	if low == high {
		return ScaleOf(values, weights)
	}
	return ScaleOf(xslices.Map(values, func(v float64) float64 { return max(low, min(high, v)) }), weights)
}

// Apply standardises a value. A constant column becomes 0, whatever it holds later.
func (s Scale) Apply(value float64) float64 {
	if s.Std == 0 {
		return 0
	}
	return (value - s.Mean) / s.Std
}

// Restore maps one row's predictions back to the targets' own units.
func Restore(row []predictive.Distribution, scales []Scale) {
	for j, s := range scales {
		row[j] = row[j].Affine(s.Mean, s.Std)
	}
}

// ScalesOf measures each column of m.
func ScalesOf(m *mat.Dense) []Scale {
	_, columns := m.Dims()
	scales := make([]Scale, columns)
	for j := range scales {
		scales[j] = ScaleOf(mat.Col(nil, j, m), nil)
	}
	return scales
}

// Standardize returns m with each column under its scale.
func Standardize(m *mat.Dense, scales []Scale) *mat.Dense {
	var out mat.Dense
	out.Apply(func(_, j int, value float64) float64 { return scales[j].Apply(value) }, m)
	return &out
}
