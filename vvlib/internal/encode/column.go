package encode

import (
	"math"
	"slices"

	"github.com/vv/vv/vvlib/table"
)

// Kind is what a column holds.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"
	Date     Kind = "date"
	Category Kind = "category"
)

// Column is the encoder of one column. It reads cells as values, and turns a value
// into features: standardised numbers, and flags of 0 or 1.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Scale

	// Flagged adds a flag for cells without a value: missing ones, or rare categories.
	Flagged bool `json:"flagged,omitempty"`
	// Levels are the categories, sorted, with "" for a missing cell. Each has a flag.
	Levels []string `json:"levels,omitempty"`
	// Periods are cycles, in days. A date also gives the sine and cosine of its place in each.
	Periods []float64 `json:"periods,omitempty"`
	// Order says whether the day or the month came first in the training table.
	Order table.DateOrder `json:"order,omitempty"`
}

// Numbers is how many standardised numbers the column gives.
func (c *Column) Numbers() int {
	if c.Kind == Category {
		return 0
	}
	return 1 + 2*len(c.Periods)
}

// Flags is how many flags the column gives.
func (c *Column) Flags() int {
	if c.Flagged {
		return len(c.Levels) + 1
	}
	return len(c.Levels)
}

// values reads column j of a table.
func (c *Column) values(t *table.Table, j int) ([]float64, error) {
	switch c.Kind {
	case Date:
		days, _, err := t.Days(j, c.Order)
		return days, err
	case Category:
		return c.levelsOf(t.Columns[j]), nil
	default:
		return t.NumbersOrMissing(j)
	}
}

// levelsOf gives each cell's index in Levels, or NaN.
func (c *Column) levelsOf(cells table.Column) []float64 {
	indices := make([]float64, len(cells.Numbers))
	for row := range indices {
		level, known := slices.BinarySearch(c.Levels, cells.Key(row))
		indices[row] = float64(level)
		if !known {
			indices[row] = math.NaN()
		}
	}
	return indices
}

// encode writes the features of one value into zeroed slices. No value reads as the mean.
func (c *Column) encode(value float64, numbers, flags []float64) {
	switch {
	case math.IsNaN(value):
		if c.Flagged {
			flags[len(c.Levels)] = 1
		}
	case c.Kind == Category:
		flags[int(value)] = 1
	default:
		numbers[0] = c.Apply(value)
		cycles := numbers[1:]
		for _, period := range c.Periods {
			angle := 2 * math.Pi * math.Mod(value, period) / period
			cycles[0], cycles[1] = math.Sincos(angle)
			cycles = cycles[2:]
		}
	}
}
