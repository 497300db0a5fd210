package encode

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/table"
)

const (
	// MaxCategories is the most values of one column that may each fill leastRepeats rows.
	MaxCategories = 1000
	// leastRepeats earn a category a flag of its own. Rarer ones share one.
	leastRepeats = 3
	// maxFeatures and maxEncoded limit the features of a row and of a whole table.
	maxFeatures, maxEncoded = 2 * table.MaxColumns, 250_000_000
)

// Learner measures the encoders on training rows.
type Learner struct {
	Table           *table.Table
	Inputs, Targets []int     // Indices of the table's columns.
	Weights         []float64 // One for each row; nil weighs them equally.
	// ScaleOf measures a column's centre and spread.
	ScaleOf func(values, weights []float64) Scale
}

// Learn returns the schema of the table.
func (l Learner) Learn() (Schema, error) {
	var s Schema
	t := l.Table
	if !t.HasHeader {
		s.Width = len(t.Columns)
	}
	for _, j := range l.Targets {
		c, err := l.target(j)
		if err != nil {
			return s, err
		}
		s.Targets = append(s.Targets, c)
	}
	for _, j := range l.Inputs {
		c, reading, err := l.input(j)
		if err != nil {
			return s, err
		}
		s.Readings = append(s.Readings, Reading{Column: t.Columns[j].Name, As: reading})
		if c != nil {
			s.Inputs = append(s.Inputs, *c)
		}
	}

	if len(s.Inputs) == 0 {
		return s, fmt.Errorf("%s has no column left to predict from", t.Source)
	}
	features := s.Inputs.Features()
	if features > maxFeatures || features*t.Len() > maxEncoded {
		return s, fmt.Errorf("%s has %d rows of %d inputs, counting each category as one; "+
			"the limits are %d inputs and %d values", t.Source, t.Len(), features, maxFeatures, maxEncoded)
	}
	return s, nil
}

func (l Learner) columnError(j int, format string, args ...any) error {
	return fmt.Errorf("%s, column %q: %w", l.Table.Source, l.Table.Columns[j].Name, fmt.Errorf(format, args...))
}

func (l Learner) scale(j int, values, weights []float64) (Scale, error) {
	scale := l.ScaleOf(values, weights)
	if math.IsInf(scale.Std, 0) || math.IsNaN(scale.Std) {
		return scale, l.columnError(j, "the values are too large to standardise")
	}
	return scale, nil
}

func (l Learner) target(j int) (Column, error) {
	cells := l.Table.Columns[j]
	scale, err := l.scale(j, cells.Numbers, l.Weights)
	if err == nil && scale.Std == 0 {
		err = l.columnError(j, "the target is %g in every training row, so there is nothing to learn", scale.Mean)
	}
	return Column{Name: cells.Name, Kind: Number, Scale: scale}, err
}

// input works out what column j holds. It returns nil for one that cannot help, and reading says why.
func (l Learner) input(j int) (c *Column, reading string, err error) {
	cells := l.Table.Columns[j]
	c = &Column{Name: cells.Name, Kind: Number}
	var all []float64
	switch {
	case cells.HoldsDates():
		c.Kind = Date
		all, c.Order, err = l.Table.Days(j, table.AnyOrder)
	case cells.HoldsCategories():
		return l.categories(j)
	default:
		all, err = l.Table.NumbersOrMissing(j)
	}
	if err != nil {
		return nil, "", err
	}

	values, weights := present(all, l.Weights)
	if len(values) == 0 {
		return nil, "left out, since it is empty", nil
	}
	if c.Kind == Number && isIdentifier(c.Name, values) {
		return nil, "left out, as an identifier", nil
	}
	c.Scale, err = l.scale(j, values, weights)
	if err != nil {
		return nil, "", err
	}
	missing := len(all) - len(values)
	c.Flagged = missing > 0
	if c.Kind == Date {
		c.Periods = periodsOf(values)
	}
	return c, c.describe(missing), nil
}

func (c *Column) describe(missing int) string {
	reading := "numbers"
	if c.Kind == Date {
		reading = "dates"
	}
	if c.Order != table.AnyOrder {
		reading += ", " + string(c.Order)
	}
	if c.Std == 0 {
		reading += ", all the same"
	}
	if missing > 0 {
		reading += fmt.Sprintf(", %d missing", missing)
	}
	return reading
}

// present drops the rows without a value.
func present(values, weights []float64) (keptValues, keptWeights []float64) {
	if !floats.HasNaN(values) {
		return values, weights
	}
	var rows []int
	for row, value := range values {
		if !math.IsNaN(value) {
			rows = append(rows, row)
		}
	}
	return Pick(values, rows), Pick(weights, rows)
}

var identifierName = regexp.MustCompile(`(?i:(^|[ _.-])(id|index|idx|key))$|[a-z]I[dD]$`)

// isIdentifier needs the name too, since whole numbers that never repeat may as well be years or counts.
func isIdentifier(name string, values []float64) bool {
	isFraction := func(v float64) bool { return v != math.Trunc(v) }
	if !identifierName.MatchString(name) || slices.ContainsFunc(values, isFraction) {
		return false
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	return len(distinct) == len(values)
}

// periodsOf lists the cycles that the dates go round at least twice.
func periodsOf(days []float64) (periods []float64) {
	const day, week, year = 1, 7, 365.2425
	const rounding = 1e-4 // Days; about nine seconds.
	span := floats.Max(days) - floats.Min(days)
	for _, period := range []float64{day, week, year} {
		elsewhere := func(d float64) bool { return math.Abs(math.Remainder(d-days[0], period)) > rounding }
		if span >= 2*period && slices.ContainsFunc(days, elsewhere) {
			periods = append(periods, period)
		}
	}
	return periods
}

func (l Learner) categories(j int) (c *Column, reading string, err error) {
	cells := l.Table.Columns[j]
	counts := map[string]int{}
	for row := range l.Table.Len() {
		counts[cells.Key(row)]++
	}
	c = &Column{Name: cells.Name, Kind: Category}
	for key, count := range counts {
		if count >= leastRepeats {
			c.Levels = append(c.Levels, key)
		}
	}
	slices.Sort(c.Levels)
	if len(c.Levels) == 0 {
		return nil, "left out, as text that hardly repeats", nil
	}
	if len(c.Levels) > MaxCategories {
		return nil, "", l.columnError(j, "%d categories are past the limit of %d; group them, or ignore the column",
			len(c.Levels), MaxCategories)
	}

	reading = fmt.Sprintf("%d categories", len(c.Levels))
	rare := len(counts) - len(c.Levels)
	if rare > 0 {
		c.Flagged = true
		reading += fmt.Sprintf(", and %d rare ones as one", rare)
	}
	return c, reading, nil
}
