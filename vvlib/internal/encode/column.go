package encode

import (
	"math"
	"slices"

	"github.com/vv/vv/vvlib/table"
)

// The kinds of column.
const (
	Number    = table.Number
	Date      = table.Date
	TimeOfDay = table.TimeOfDay
	Category  = table.Category
)

// Column is the encoder of one column. It reads cells as values, and turns a value
// into features: standardised numbers, and flags of 0 or 1.
type Column struct {
	Name string `json:"name"`
	// Format has the column's Kind, and how the training table wrote it.
	table.Format
	Scale
	// Range spans the values of training. It is nil for a category, and in a model of format 1.
	Range *Interval `json:"range,omitempty"`
	// Sane, if not nil, parts the values from absurd ones that training had, which count as missing.
	Sane *Interval `json:"sane,omitempty"`

	// Flagged adds a flag for the cells that no other feature describes: missing ones, or rare categories.
	Flagged bool `json:"flagged,omitempty"`
	// Levels are the categories, sorted, with "" for a missing cell.
	Levels []string `json:"levels,omitempty"`
	// Common lists, in order, the levels that have a flag of their own. Nil means all of them.
	Common []int `json:"common,omitempty"`
	// Periods are cycles, in days. A date or time also gives the sine and cosine of its place in each.
	Periods []float64 `json:"periods,omitempty"`
}

// Interval is the values from Low to High.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Holds reports whether a value lies in the interval. NaN does not.
func (i Interval) Holds(value float64) bool { return i.Low <= value && value <= i.High }

// Beyond is how far a value lies outside the training range, as a share of that range.
func (c *Column) Beyond(value float64) float64 {
	if c.Range == nil || c.Std == 0 || math.IsNaN(value) {
		return 0
	}
	return max(0, c.Range.Low-value, value-c.Range.High) / (c.Range.High - c.Range.Low)
}

// Numbers is how many standardised numbers the column gives.
func (c *Column) Numbers() int {
	if c.Kind == Category {
		return 0
	}
	return 1 + 2*len(c.Periods)
}

// ownFlags is the number of levels that have a flag of their own.
func (c *Column) ownFlags() int {
	if c.Common != nil {
		return len(c.Common)
	}
	return len(c.Levels)
}

// Flags is how many flags the column gives.
func (c *Column) Flags() int {
	if c.Flagged {
		return c.ownFlags() + 1
	}
	return c.ownFlags()
}

// values reads column j of a table.
func (c *Column) values(t *table.Table, j int) ([]float64, error) {
	if c.Kind == Category {
		return c.levelsOf(t.Keys(j, c.Format)), nil
	}
	values, err := t.Values(j, c.Format)
	if err != nil || c.Sane == nil {
		return values, err
	}
	return c.Sane.only(values), nil
}

// only copies the values, with NaN for those outside the interval.
func (i Interval) only(values []float64) []float64 {
	values = slices.Clone(values)
	for row, value := range values {
		if !i.Holds(value) {
			values[row] = math.NaN()
		}
	}
	return values
}

// levelsOf gives each key's index in Levels, or NaN.
func (c *Column) levelsOf(keys []string) []float64 {
	indices := make([]float64, len(keys))
	for row, key := range keys {
		level, known := slices.BinarySearch(c.Levels, key)
		indices[row] = float64(level)
		if !known {
			indices[row] = math.NaN()
		}
	}
	return indices
}

// encode writes the features of one value into zeroed slices. No value reads as the mean.
func (c *Column) encode(value float64, numbers, flags []float64) {
	described := !math.IsNaN(value)
	switch {
	case described && c.Kind == Category:
		flag := int(value)
		if c.Common != nil {
			flag, described = slices.BinarySearch(c.Common, flag)
		}
		if described {
			flags[flag] = 1
		}
	case described:
		numbers[0] = c.Apply(value)
		cycles := numbers[1:]
		for _, period := range c.Periods {
			angle := 2 * math.Pi * math.Mod(value, period) / period
			cycles[0], cycles[1] = math.Sincos(angle)
			cycles = cycles[2:]
		}
	}
	if !described && c.Flagged {
		flags[c.ownFlags()] = 1
	}
}
