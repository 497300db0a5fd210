package ensemble

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/encode"
)

// closePlane returns the least-squares plane of z on the rows of positive weight, with its intercept
// last. It is nil unless the plane leaves so little that a network would spend its precision on redoing it.
func (f *fitting) closePlane(z, weights []float64) []float64 {
	const mostLeft = 0.1 // Of z's std.
	const mostRows, leastRowsEach, mostFeatures = 5000, 10, 256
	const ridge = 1e-7 // For constant and repeated columns.
	columns := f.usedColumns(f.task.Schema)
	features := columns.Features()
	rows := slices.DeleteFunc(slices.Clone(f.look.rows), func(row int) bool { return weights[row] == 0 })
	rows = rows[:min(len(rows), mostRows)]
	if !f.Settings.Plane || f.Forecast != nil || len(rows) < leastRowsEach*features || features > mostFeatures {
		return nil
	}

	x := mat.NewDense(len(rows), features+1, nil)
	columns.EncodeInto(x, encode.Values(encode.Pick(f.task.Inputs, f.Used)).Subset(rows))
	x.SetCol(features, slices.Repeat([]float64{1}, len(rows)))
	y := mat.NewVecDense(len(rows), encode.Pick(z, rows))
	var gram mat.SymDense
	gram.SymOuterK(1, x.T())
	for i := range features + 1 {
		gram.SetSym(i, i, gram.At(i, i)+ridge*float64(len(rows)))
	}

	var moments, plane, fitted mat.VecDense
	var factor mat.Cholesky
	moments.MulVec(x.T(), y)
	if !factor.Factorize(&gram) || factor.SolveVecTo(&plane, &moments) != nil {
		return nil
	}
	fitted.MulVec(x, &plane)
	left := floats.Distance(fitted.RawVector().Data, y.RawVector().Data, 2) / math.Sqrt(float64(len(rows)-features-1))
	if !(left < mostLeft) {
		return nil
	}
	return plane.RawVector().Data
}
