package notebook

import (
	"fmt"
	"html"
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
	device := Must(backend.ForPrediction())
	result := Must(graph.CallOnce(device, f, [][]float64{x}))
	return tensors.MustCopyFlatData[float64](result)
}

// Agree checks a cell's own values against the library's, and says how close they are. It
// stops the cell if any differs by more than the tolerance, which is relative for values above 1.
func Agree(what string, ours, library []float64, tolerance float64) {
	if len(ours) != len(library) || len(ours) == 0 {
		stop(fmt.Errorf("%s: the cell has %d values and the library %d", what, len(ours), len(library)))
	}
	worst := 0.0
	for i := range ours {
		gap := math.Abs(ours[i]-library[i]) / max(1, math.Abs(library[i]))
		if math.IsNaN(gap) || gap > tolerance {
			stop(fmt.Errorf("%s: value %d is %g in the cell and %g in the library", what, i, ours[i], library[i]))
		}
		worst = max(worst, gap)
	}
	closeness := fmt.Sprintf("to within %.1g", worst)
	if worst == 0 {
		closeness = "exactly"
	}
	line := fmt.Sprintf("✓ %s agrees with the library %s.", what, closeness)
	displayHTML("", html.EscapeString(line))
}

// MeanAndStd returns the two curves of predictions for the first target.
func MeanAndStd(predictions [][]predictive.Distribution) (mean, std []float64) {
	for _, row := range predictions {
		mean = append(mean, row[0].Mean())
		std = append(std, math.Sqrt(row[0].Variance()))
	}
	return mean, std
}
