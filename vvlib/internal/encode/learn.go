package encode

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/table"
)

// absurdGap parts an absurd cell of an input from the others, in multiples of their range.
const absurdGap = 100

// Learner measures the encoders on training rows.
type Learner struct {
	Table           *table.Table
	Inputs, Targets []int     // Indices of the table's columns.
	Categories      []int     // The inputs that hold categories, whatever they look like.
	Weights         []float64 // One for each row; nil weighs them equally.
	// ScaleOf measures a column's centre and spread.
	ScaleOf func(values, weights []float64) Scale
	// MostFlags is the most categories of one column that get a flag each.
	MostFlags int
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

	formats := xslices.Map(l.Inputs, l.format)
	l.MostFlags = min(l.MostFlags, affordableFlags(formats, t.Len()))
	for i, j := range l.Inputs {
		c := Column{Name: t.Columns[j].Name, Format: formats[i]}
		reading, helps, err := l.learn(&c, j)
		if err != nil {
			return s, err
		}
		s.Readings = append(s.Readings, Reading{Column: c.Name, As: reading})
		if helps {
			s.Inputs = append(s.Inputs, c)
		}
	}
	if len(s.Inputs) == 0 {
		return s, fmt.Errorf("%s has no column left to predict from", t.Source)
	}
	return s, nil
}

func (l Learner) format(j int) table.Format {
	f := l.Table.Format(j)
	if slices.Contains(l.Categories, j) {
		f.Kind = Category
	}
	return f
}

// affordableFlags shares the flags that a table may have among its columns of categories,
// so that memory grows with the rows alone.
func affordableFlags(formats []table.Format, rows int) int {
	const mostInTable, mostInRow, leastEach = 30_000_000, 10_000, 2
	columns := 0
	for _, f := range formats {
		if f.Kind == Category {
			columns++
		}
	}
	return max(leastEach, min(mostInRow, mostInTable/rows)/max(1, columns))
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

// NumberFormat is the format of a column that must hold numbers.
func NumberFormat(t *table.Table, j int) table.Format {
	f := t.Format(j)
	f.Kind = Number
	return f
}

func (l Learner) target(j int) (Column, error) {
	c := Column{Name: l.Table.Columns[j].Name, Format: NumberFormat(l.Table, j)}
	values, err := l.Table.Values(j, c.Format)
	if err != nil {
		return c, err
	}
	c.Scale, err = l.scale(j, values, l.Weights)
	if err == nil && c.Std == 0 {
		err = l.columnError(j, "the target is %g in every training row, so there is nothing to learn", c.Mean)
	}
	return c, err
}

// learn fills in the encoder of an input. It says how it read the column, or why that cannot help.
func (l Learner) learn(c *Column, j int) (reading string, helps bool, err error) {
	if c.Kind == Category {
		counts := countKeys(l.Table.Keys(j, c.Format))
		if hardlyRepeats(counts, l.Table.Len()) && !slices.Contains(l.Categories, j) {
			return "left out, as text that hardly repeats", false, nil
		}
		return c.learnLevels(counts, l.Table.Len(), l.MostFlags), true, nil
	}

	all, err := l.Table.Values(j, c.Format)
	if err != nil {
		return "", false, err
	}
	values, weights := present(all, l.Weights)
	missing := len(all) - len(values)
	if len(values) == 0 {
		return "left out, since it is empty", false, nil
	}
	if c.Kind == Number && isIdentifier(c.Name, values) {
		return "left out, as an identifier", false, nil
	}
	if c.Kind == Number {
		c.Sane = SaneRange(values, absurdGap)
	}
	if c.Sane != nil {
		values, weights = present(c.Sane.only(values), weights)
	}

	c.Scale, err = l.scale(j, values, weights)
	c.Range = &Interval{floats.Min(values), floats.Max(values)}
	c.Flagged = len(values) < len(all)
	switch c.Kind {
	case Date:
		c.Periods = periodsOf(values)
	case TimeOfDay:
		c.Periods = []float64{1}
	}
	reading = c.describe(missing)
	if c.Sane != nil {
		reading += ", and " + c.Sane.NameAbsurd(l.Table, all) + " taken as missing"
	}
	return reading, true, err
}

func (c *Column) describe(missing int) string {
	reading := map[string]string{Number: "numbers", Date: "dates", TimeOfDay: "times of day"}[c.Kind]
	if details := c.Details(); details != "" {
		reading += ", " + details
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
	rows := []int{}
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

// OnlyNamesRows reports a column that will be left out as an identifier, or as text that hardly repeats.
func OnlyNamesRows(t *table.Table, j int) bool {
	f := t.Format(j)
	if f.Kind == Category {
		return hardlyRepeats(countKeys(t.Keys(j, f)), t.Len())
	}
	return f.Kind == Number && isIdentifier(t.Columns[j].Name, t.Columns[j].Numbers)
}

// periodsOf lists the cycles that the dates go round at least twice.
func periodsOf(days []float64) (periods []float64) {
	const day, week, year = 1, 7, 365.2425
	const rounding = 1e-4 // Days; about nine seconds.
	const slack = 0.9     // Twenty-four months span a little under two years.
	span := floats.Max(days) - floats.Min(days)
	for _, period := range []float64{day, week, year} {
		elsewhere := func(d float64) bool { return math.Abs(math.Remainder(d-days[0], period)) > rounding }
		if span >= 2*slack*period && slices.ContainsFunc(days, elsewhere) {
			periods = append(periods, period)
		}
	}
	return periods
}
