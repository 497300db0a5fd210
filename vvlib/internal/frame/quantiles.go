package frame

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// A driver's quantiles are taken at Normal scores from −lastScore to lastScore, scoreStep apart.
	lastScore, scoreStep = 3.5, 0.5
	// rounding is the width, in scores, over which the line through the quantiles takes each corner.
	rounding = scoreStep / 3
)

// quantiles map a Normal score to a driver, so that a driver which is skewed or has long tails becomes Normal.
type quantiles []float64

// quantilesOf takes the bound at each knot as the driver's log density.
func quantilesOf(knots []knot) (quantiles, error) {
	var drivers, bounds []float64
	for _, k := range knots {
		drivers, bounds = append(drivers, k.driver), append(bounds, k.Bound)
	}
	floats.AddConst(-floats.Max(bounds), bounds)
	var logDensity interp.FritschButland
	if err := logDensity.Fit(drivers, bounds); err != nil {
		return nil, err
	}
	const cells = 10_000
	grid := floats.Span(make([]float64, cells), drivers[0], drivers[len(drivers)-1])
	masses := make([]float64, cells)
	for i, driver := range grid {
		masses[i] = math.Exp(logDensity.Predict(driver))
	}
	cumulative := floats.CumSum(make([]float64, cells), masses)

	var q quantiles
	for score := -lastScore; score <= lastScore; score += scoreStep {
		mass := distuv.UnitNormal.CDF(score) * cumulative[cells-1]
		i, _ := slices.BinarySearch(cumulative, mass)
		within := (cumulative[i] - mass) / masses[i] // Keeps quantiles apart that fall in one cell.
		q = append(q, grid[i]-within*(grid[1]-grid[0]))
	}
	return q, nil
}

// apply gives the drivers for scores [1, points], and the logs of their slopes.
// It is the line through the quantiles, as a sum of softplus ramps, one for each change of slope.
func (q quantiles) apply(scores *Node) (drivers, logSlopes *Node) {
	slope := func(piece int) float64 { return (q[piece+1] - q[piece]) / scoreStep }
	var corners, changes []float64
	for i := 1; i < len(q)-1; i++ {
		corners = append(corners, -lastScore+float64(i)*scoreStep)
		changes = append(changes, slope(i)-slope(i-1))
	}
	past := DivScalar(Sub(scores, constant(scores, column(corners))), rounding) // [corners, points]
	summed := func(x *Node) *Node { return ReduceAndKeep(Mul(x, constant(x, column(changes))), ReduceSum, 0) }

	firstPiece := AddScalar(MulScalar(AddScalar(scores, lastScore), slope(0)), q[0])
	drivers = Add(firstPiece, MulScalar(summed(Softplus(past)), rounding))
	return drivers, Log(AddScalar(summed(Sigmoid(past)), slope(0)))
}

// score is about the one that gives a driver.
func (q quantiles) score(driver float64) float64 {
	i, _ := slices.BinarySearch(q, driver)
	return -lastScore + float64(i)*scoreStep
}
