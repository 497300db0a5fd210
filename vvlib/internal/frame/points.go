package frame

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Columns is the number of points in a matrix [dims, points].
func Columns(points *mat.Dense) int { return points.RawMatrix().Cols }

// Span is a view of the columns from first to end−1.
func Span(points *mat.Dense, first, end int) *mat.Dense {
	var view mat.Dense
	raw := points.RawMatrix()
	raw.Cols, raw.Data = end-first, raw.Data[first:]
	view.SetRawMatrix(raw)
	return &view
}

// Pick copies the given columns.
func Pick(points *mat.Dense, columns []int) *mat.Dense {
	picked := mat.NewDense(points.RawMatrix().Rows, len(columns), nil)
	picked.Apply(func(i, j int, _ float64) float64 { return points.At(i, columns[j]) }, picked)
	return picked
}

// Noise is standard Normal values [dims, points].
func Noise(dims, points int, rng *rand.Rand) *mat.Dense {
	values := make([]float64, dims*points)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return mat.NewDense(dims, points, values)
}

// HalfSquares is ½|u|² for each column.
func HalfSquares(u *mat.Dense) []float64 {
	dims, points := u.Dims()
	sums := make([]float64, points)
	for i := range dims {
		for j, value := range u.RawRowView(i) {
			sums[j] += value * value
		}
	}
	floats.Scale(0.5, sums)
	return sums
}

func column(point []float64) *mat.Dense { return mat.NewDense(len(point), 1, point) }

// rows is a view of the rows from first to end−1, in a matrix that is not itself a view.
func rows(points *mat.Dense, first, end int) *mat.Dense {
	n := Columns(points)
	return mat.NewDense(end-first, n, points.RawMatrix().Data[first*n:end*n])
}

// Spread is the standard deviation. Rounding can take the variance of equal values below 0.
func Spread(values []float64) float64 { return math.Sqrt(max(stat.Variance(values, nil), 0)) }

// scaledColumns is m·diag(factors).
func scaledColumns(m *mat.Dense, factors []float64) *mat.Dense {
	scaled := mat.DenseCopyOf(m)
	for i := range m.RawMatrix().Rows {
		floats.Mul(scaled.RawRowView(i), factors)
	}
	return scaled
}
