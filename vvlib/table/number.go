package table

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// Numbers returns a column whose cells must all be finite numbers.
func (t *Table) Numbers(column int) ([]float64, error) {
	values, err := t.numbers(column, Format{Rules: currentRules, Unit: t.Columns[column].style.unit})
	if err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(values, math.IsNaN); row >= 0 {
		return nil, t.NotANumber(row, column)
	}
	return values, nil
}

func (t *Table) numbers(column int, f Format) ([]float64, error) {
	c := t.Columns[column]
	values := c.Numbers
	if c.Texts != nil || c.unsure != nil {
		values = slices.Clone(values)
		for row := range values {
			if c.Text(row) == "" && !c.isUnsure(row) {
				continue
			}
			value, ok := c.reread(c.Written(row), f)
			if !ok {
				return nil, t.NotANumber(row, column)
			}
			values[row] = value
		}
	}
	if row := slices.IndexFunc(values, func(v float64) bool { return math.IsInf(v, 0) }); row >= 0 {
		return nil, t.NotANumber(row, column)
	}
	return values, t.checkUnit(column, values, f)
}

// reread reads, with what a model remembers, a cell that its own file left as text or in doubt.
func (c Column) reread(text string, f Format) (float64, bool) {
	if spelling.IsGap(text) {
		return math.NaN(), true
	}
	if q, ok := spelling.SplitQuantity(text); ok {
		if q.Unit != "" && q.Unit != c.style.unit && q.Unit != f.Unit {
			return 0, false
		}
		return q.Value(cmp.Or(c.style.mark, q.Tells(), c.style.markFor(q.Separator(), f)))
	}
	// A model of file format 1 knows a workbook's booleans, times and some dates by the numbers that store them.
	wasStored := f.Rules == 0 && c.style.fromSheet
	isTrue, isBoolean := spelling.Boolean(text)
	switch {
	case isBoolean && len(text) > 1 && (f.Boolean || wasStored): // A lone F may as well be female.
		if isTrue {
			return 1, true
		}
		return 0, true
	case !wasStored:
		return 0, false
	case spelling.IsClock(text):
		return dayFraction(text)
	}
	at, _, ok := new(spelling.Dates).Parse(text)
	return spelling.Days(at), ok
}

// checkUnit refuses numbers in another unit than a model was fitted to. A unit may come and go, unless it scales them.
func (t *Table) checkUnit(column int, values []float64, f Format) error {
	c := t.Columns[column]
	unit := c.style.unit
	sameUnit := func(a, b string) bool {
		return a == b || strings.HasSuffix(a, spelling.Percent) && strings.HasSuffix(b, spelling.Percent)
	}
	changed := unit != "" && !sameUnit(unit, f.Unit) && (f.Unit != "" || spelling.Scales(unit))
	needed := cmp.Or(unit, f.Unit)
	if !c.style.fromFile || !changed && !spelling.Scales(needed) {
		return nil
	}
	for row, value := range values {
		if math.IsNaN(value) {
			continue
		}
		written := c.Written(row)
		q, _ := spelling.SplitQuantity(written)
		switch {
		case changed && q.Unit != "":
			return t.CellError(row, column, "%.40q has another unit than this column had in training, which was %s",
				written, cmp.Or(f.Unit, "none"))
		case !changed && q.Unit == "" && value != 0:
			return t.CellError(row, column, "%.40q lacks the %s that this column is written with, so its scale is unclear",
				written, needed)
		}
	}
	return nil
}

// NotANumber explains why a cell cannot serve as a number.
func (t *Table) NotANumber(row, column int) error {
	c := t.Columns[column]
	text := c.Text(row)
	if c.isUnsure(row) {
		text = c.Written(row)
	}
	q, isQuantity := spelling.SplitQuantity(text)
	problem := "is not a number"
	switch {
	case math.IsInf(c.Numbers[row], 0):
		return t.CellError(row, column, "the value is infinite")
	case spelling.IsGap(text):
		return t.CellError(row, column, "the value is missing")
	case isQuantity && q.Unit != "" && q.Unit != c.style.unit:
		if c.style.unit != "" {
			problem += " in the unit of the rest of its column"
		}
	case isQuantity && q.Ambiguous():
		problem = "could have a decimal mark or a thousands separator; " +
			"save the file without thousands separators, and with a decimal point"
	case isQuantity:
		problem += " with the decimal mark of the rest of its column"
	case c.style.fromSheet && strings.HasPrefix(text, "="):
		problem = "is a formula whose value is not stored; open the workbook in a spreadsheet and save it"
	}
	return t.CellError(row, column, "%.40q %s", text, problem)
}
