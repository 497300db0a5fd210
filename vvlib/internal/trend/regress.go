package trend

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// regression is the shared terms' fit to the cells up to a tick.
type regression struct {
	until        float64
	coefficients []float64
	noise        float64 // The variance of one row.
	driftDoubt   float64 // The variance of the drift's coefficient.
}

// regress fits the coefficients by generalised least squares: the filter takes the wandering level
// out of the target and of every regressor alike, and leaves independent errors. Plain least squares
// would credit any input that happens to wander too.
//
// It returns a fit to the cells up to each origin, and last one to all cells.
func (f *fitting) regress(origins ...float64) (fits []regression) {
	width := f.regressors(len(f.Inputs)) + 1 // The target is the last column.
	gram, freedom := mat.NewSymDense(width, nil), 0.0
	add := func(weight float64, row []float64) {
		gram.SymRankOne(gram, weight, mat.NewVecDense(width, row))
		freedom++
	}
	states := make([][]state, f.SeriesCount)
	mean, values := make([]float64, width), make([]float64, width)
	for i, g := range f.Dynamics.gains(f.cells, f.SeriesCount) {
		c := f.cells[i]
		for len(fits) < len(origins) && c.tick > origins[len(fits)] {
			fits = append(fits, solve(gram, freedom, origins[len(fits)]))
		}

		// Rows within a cell add their scatter about its mean, by Welford's rule.
		clear(mean)
		seen := 0.0
		for _, row := range c.rows {
			values = append(f.regressorsOf(row, values), f.Y[row])
			floats.Sub(values, mean)
			weight := f.weight(row)
			if seen > 0 {
				add(weight*seen/(seen+weight), values)
			}
			seen += weight
			floats.AddScaled(mean, weight/seen, values)
		}

		if c.gap == 0 {
			states[c.series] = make([]state, width)
		}
		for j := range mean {
			mean[j] = states[c.series][j].see(g, mean[j])
		}
		if c.gap > 0 {
			add(1/g.variance, mean)
		}
	}
	return append(fits, solve(gram, freedom, math.Inf(1)))
}

// solve fits the last column on the others. Each coefficient gets a prior as wide as the rows
// show it to be (automatic relevance determination), so those that they do not show fall to zero.
func solve(gram *mat.SymDense, freedom, until float64) regression {
	const rounds = 4
	const firstRidge, leastRidge = 1e-3, 1e-9 // Of a regressor's own sum of squares.
	n := gram.SymmetricDim() - 1
	fit := regression{until: until, coefficients: make([]float64, n), noise: gram.At(n, n) / max(1, freedom)}
	moments := mat.NewVecDense(n, mat.Col(nil, n, gram)[:n])
	ridges := make([]float64, n)
	for j := range ridges {
		ridges[j] = firstRidge*gram.At(j, j) + leastRidge
	}

	penalised := mat.NewSymDense(n, nil)
	for range rounds {
		penalised.CopySym(gram)
		for j, ridge := range ridges {
			penalised.SetSym(j, j, gram.At(j, j)+ridge)
		}
		var factor mat.Cholesky
		var inverse mat.SymDense
		if !factor.Factorize(penalised) {
			return fit
		}
		_ = factor.InverseTo(&inverse) // It only warns of a large condition number, which regressors of no use give.
		coefficients := mat.NewVecDense(n, fit.coefficients)
		coefficients.MulVec(&inverse, moments)

		determined, used := make([]float64, n), 0.0 // The share of each coefficient that the rows decide.
		for j, ridge := range ridges {
			determined[j] = max(0, 1-ridge*inverse.At(j, j))
			used += determined[j]
		}
		explained := 2*mat.Dot(coefficients, moments) - mat.Inner(coefficients, gram.SliceSym(0, n), coefficients)
		fit.noise = max(gram.At(n, n)-explained, leastRidge*gram.At(n, n)) / max(1, freedom-used)
		fit.driftDoubt = fit.noise / max(gram.At(0, 0), 1)
		for j, b := range fit.coefficients { // MacKay's update.
			const mostRidge = 1e6
			ridge := determined[j] * fit.noise / max(b*b, math.SmallestNonzeroFloat32)
			ridges[j] = max(leastRidge*gram.At(j, j), min(ridge, mostRidge*gram.At(j, j))) + leastRidge
		}
	}
	return fit
}
