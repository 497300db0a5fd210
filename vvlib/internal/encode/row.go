package encode

import "github.com/gomlx/compute/support/xslices"

// Row copies the value of each column in one row.
func (v Values) Row(row int) []float64 {
	return xslices.Map(v, func(column []float64) float64 { return column[row] })
}
