package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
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

// Apply standardises a value. A constant column becomes 0, whatever it holds later.
func (s Scale) Apply(value float64) float64 {
	if s.Std == 0 {
		return 0
	}
	return (value - s.Mean) / s.Std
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
