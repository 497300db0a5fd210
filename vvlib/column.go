package vvlib

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
)

// The kinds of column.
const (
	numberKind   = "number"
	dateKind     = "date"
	categoryKind = "category"
)

const (
	// MaxCategories is the most values of one column that may each fill leastRepeats rows.
	MaxCategories = 1000
	// leastRepeats earn a category an input of its own. Rarer ones share one.
	leastRepeats = 3
)

// column encodes one column of a table, as standardised numbers and as flags of 0 or 1.
type column struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	regress.Scale

	// Flagged adds a flag for cells without a value: missing ones, or rare categories.
	Flagged bool `json:"flagged,omitempty"`
	// Levels are the categories, in order, with "" for a missing cell.
	Levels []string `json:"levels,omitempty"`
	// A date also gives the sine and cosine of its place in each of Periods, in days.
	Periods []float64       `json:"periods,omitempty"`
	Order   table.DateOrder `json:"order,omitempty"`
	// Effects is the variance that the column explains of each standardised target.
	Effects []float64 `json:"effects,omitempty"`
}

func (c column) numbers() int {
	if c.Kind == categoryKind {
		return 0
	}
	return 1 + 2*len(c.Periods)
}

func (c column) flags() int {
	if c.Flagged {
		return len(c.Levels) + 1
	}
	return len(c.Levels)
}

// values reads column j of a table: numbers, days or indices of Levels, with NaN for none.
func (c column) values(t *table.Table, j int) ([]float64, error) {
	switch c.Kind {
	case dateKind:
		days, _, err := t.Days(j, c.Order)
		return days, err
	case categoryKind:
		indices := make([]float64, t.Len())
		for row := range indices {
			i, known := slices.BinarySearch(c.Levels, t.Columns[j].Key(row))
			if indices[row] = float64(i); !known {
				indices[row] = math.NaN()
			}
		}
		return indices, nil
	}
	return t.NumbersOrMissing(j)
}

// encode writes one value into zeroed slices. No value reads as the mean.
func (c column) encode(value float64, numbers, flags []float64) {
	switch {
	case math.IsNaN(value):
		if c.Flagged {
			flags[len(c.Levels)] = 1
		}
	case c.Kind == categoryKind:
		flags[int(value)] = 1
	default:
		numbers[0] = c.Apply(value)
		for i, period := range c.Periods {
			numbers[1+2*i], numbers[2+2*i] = math.Sincos(2 * math.Pi * math.Mod(value, period) / period)
		}
	}
}

type scaleFunc func(values, weights []float64) regress.Scale

// learnColumn works out what column j holds. One that cannot help has no Kind,
// and reading says why.
func learnColumn(t *table.Table, j int, weights []float64, scaleOf scaleFunc) (c column, reading string, err error) {
	source := t.Columns[j]
	c = column{Name: source.Name, Kind: numberKind}
	var values []float64
	switch {
	case source.HoldsDates():
		c.Kind = dateKind
		values, c.Order, err = t.Days(j, table.AnyOrder)
	case source.HoldsCategories():
		return learnCategories(t, j)
	default:
		values, err = t.NumbersOrMissing(j)
	}
	if err != nil {
		return c, "", err
	}
	if c.Flagged = floats.HasNaN(values); c.Flagged {
		values, weights = present(values, weights)
	}
	switch {
	case len(values) == 0:
		return column{Name: c.Name}, "left out, since it is empty", nil
	case c.Kind == numberKind && isIdentifier(c.Name, values):
		return column{Name: c.Name}, "left out, as an identifier", nil
	}
	if c.Scale = scaleOf(values, weights); math.IsInf(c.Std, 0) || math.IsNaN(c.Std) {
		return c, "", fmt.Errorf("%s, column %q: the values are too large to standardise", t.Source, c.Name)
	}

	reading = "numbers"
	if c.Kind == dateKind {
		reading, c.Periods = "dates", periodsOf(values)
	}
	if c.Order != table.AnyOrder {
		reading += ", " + string(c.Order)
	}
	if c.Std == 0 {
		reading += ", all the same"
	}
	if c.Flagged {
		reading += fmt.Sprintf(", %d missing", t.Len()-len(values))
	}
	return c, reading, nil
}

func present(values, weights []float64) (keptValues, keptWeights []float64) {
	for i, v := range values {
		if math.IsNaN(v) {
			continue
		}
		if keptValues = append(keptValues, v); weights != nil {
			keptWeights = append(keptWeights, weights[i])
		}
	}
	return keptValues, keptWeights
}

var identifierName = regexp.MustCompile(`(?i:(^|[ _.-])(id|index|idx|key))$|[a-z]I[dD]$`)

// isIdentifier needs the name too, since whole numbers that never repeat may as well be years or counts.
func isIdentifier(name string, values []float64) bool {
	return identifierName.MatchString(name) && !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) &&
		len(slices.Compact(slices.Sorted(slices.Values(values)))) == len(values)
}

// periodsOf lists the cycles that the dates go round at least twice.
func periodsOf(days []float64) (periods []float64) {
	for _, period := range []float64{1, 7, 365.2425} {
		moves := slices.ContainsFunc(days, func(d float64) bool { return math.Abs(math.Remainder(d-days[0], period)) > 1e-4 })
		if moves && floats.Max(days)-floats.Min(days) >= 2*period {
			periods = append(periods, period)
		}
	}
	return periods
}

func learnCategories(t *table.Table, j int) (c column, reading string, err error) {
	c = column{Name: t.Columns[j].Name, Kind: categoryKind}
	counts := map[string]int{}
	for row := range t.Len() {
		counts[t.Columns[j].Key(row)]++
	}
	for key, n := range counts {
		if n >= leastRepeats {
			c.Levels = append(c.Levels, key)
		}
	}
	slices.Sort(c.Levels)
	switch {
	case len(c.Levels) == 0:
		return column{Name: c.Name}, "left out, as text that hardly repeats", nil
	case len(c.Levels) > MaxCategories:
		return c, "", fmt.Errorf("%s, column %q: %d categories are past the limit of %d; group them, or ignore the column", t.Source, c.Name, len(c.Levels), MaxCategories)
	}
	reading = fmt.Sprintf("%d categories", len(c.Levels))
	if c.Flagged = len(counts) > len(c.Levels); c.Flagged {
		reading += fmt.Sprintf(", and %d rare ones as one", len(counts)-len(c.Levels))
	}
	return c, reading, nil
}
