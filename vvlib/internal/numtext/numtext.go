// Package numtext reads and writes the numbers in files of results.
package numtext

import (
	"math"
	"strconv"
)

// Parse is NaN for text that is not a number, such as an empty cell.
func Parse(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// Format keeps seven digits, about those of the float32 that models train in.
func Format(value float64) string { return strconv.FormatFloat(value, 'g', 7, 64) }
