package encode

import (
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"
)

// Values holds one value for each column and row, as [columns][rows]. A value is a
// number, a date in days or the index of a category. NaN stands for none.
type Values [][]float64

// Len is the number of rows.
func (v Values) Len() int { return len(v[0]) }

// Complete reports whether a row has a value in every column.
func (v Values) Complete(row int) bool {
	return !slices.ContainsFunc(v, func(column []float64) bool { return math.IsNaN(column[row]) })
}

// Slice shares rows first to end−1.
func (v Values) Slice(first, end int) Values {
	return xslices.Map(v, func(column []float64) []float64 { return column[first:end:end] })
}

// Subset copies the given rows.
func (v Values) Subset(rows []int) Values {
	return xslices.Map(v, func(column []float64) []float64 { return Pick(column, rows) })
}

// Pick copies the given rows of one column. A nil column, such as absent weights, stays nil.
func Pick[T any](column []T, rows []int) []T {
	if column == nil {
		return nil
	}
	return xslices.Map(rows, func(row int) T { return column[row] })
}
