package shapley

import (
	"math"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/stat"
)

// Choose returns the small background on which f's averages are nearest to those on a large one.
// Few rows then give nearly the base of many. Backgrounds are [row][input].
func Choose(f Func, candidates [][][]float64, large [][]float64) ([][]float64, error) {
	wanted, spreads, err := moments(f, large)
	if err != nil {
		return nil, err
	}
	best, leastError := candidates[0], math.Inf(1)
	for _, candidate := range candidates {
		averages, _, err := moments(f, candidate)
		if err != nil {
			return nil, err
		}
		squaredError := 0.0
		for output, average := range averages {
			if spreads[output] > 0 { // A constant output has no say.
				miss := (average - wanted[output]) / spreads[output]
				squaredError += miss * miss
			}
		}
		if squaredError < leastError {
			best, leastError = candidate, squaredError
		}
	}
	return best, nil
}

// moments gives the average and the std of each output over some rows.
func moments(f Func, rows [][]float64) (averages, stds []float64, err error) {
	outputs, err := f(batchOf(rows))
	if err != nil {
		return nil, nil, err
	}
	for output := range outputs[0] {
		average, std := stat.MeanStdDev(xslices.Map(outputs, func(row []float64) float64 { return row[output] }), nil)
		averages, stds = append(averages, average), append(stds, std)
	}
	return averages, stds, nil
}
