package notebook

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/predictive"
)

// Span is 200 evenly spaced points, enough for a smooth curve.
func Span(low, high float64) []float64 { return floats.Span(make([]float64, 200), low, high) }

// Evaluate runs a graph function in float64 on x, which it passes as [1, len(x)].
func Evaluate(x []float64, f func(x *graph.Node) *graph.Node) []float64 {
	return tensors.MustCopyFlatData[float64](Must(graph.CallOnce(Must(backend.ForPrediction()), f, [][]float64{x})))
}

// MeanAndStd returns the two curves of predictions for the first target.
func MeanAndStd(predictions [][]predictive.Distribution) (mean, std []float64) {
	for _, row := range predictions {
		mean, std = append(mean, row[0].Mean()), append(std, math.Sqrt(row[0].Variance()))
	}
	return mean, std
}
