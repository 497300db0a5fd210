// Package search minimises a function of a few numbers without its gradient.
package search

import "gonum.org/v1/gonum/optimize"

// Minimum is the best point that Nelder and Mead's method finds in that many evaluations, with
// first steps of the given size. It is the start, if the function is not finite there.
func Minimum(f func([]float64) float64, start []float64, step float64, evaluations int) []float64 {
	settings := &optimize.Settings{FuncEvaluations: evaluations}
	result, err := optimize.Minimize(optimize.Problem{Func: f}, start, settings, &optimize.NelderMead{SimplexSize: step})
	if err != nil {
		return start
	}
	return result.X
}
