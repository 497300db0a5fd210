package table

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/internal/records"
	"github.com/vv/vv/vvlib/internal/spelling"
)

// The kinds of column, and the limits on a table.
const (
	Number    = "number"
	Date      = "date"
	TimeOfDay = "time of day"
	Category  = "category"

	// MaxColumns and MaxCells bound a table that is held in memory. A Reader streams any number of rows.
	MaxColumns = records.MaxColumns
	MaxCells   = 200_000_000
)

// currentRules is the version of the rules by which cells are read. See Format.Rules.
const currentRules = 2

// Format says what a column holds and how it is written. A model keeps one for each
// column, and reads a new table by it wherever that table does not tell.
type Format struct {
	// Kind is Number, Date, TimeOfDay or Category.
	Kind string `json:"kind"`
	// Rules is 0 for a model of file format 1, whose categories are matched as they were then.
	Rules int `json:"rules,omitempty"`

	// Mark is the decimal mark, "." or ",", or "" if the table did not show it.
	Mark string `json:"mark,omitempty"`
	// Grouped says that numbers had thousands separators.
	Grouped bool `json:"grouped,omitempty"`
	// Unit is what the numbers shared, such as "kg", "$" or "%".
	Unit string `json:"unit,omitempty"`
	// Boolean says that every cell was true or false, in words or as 1 and 0.
	Boolean bool `json:"boolean,omitempty"`

	// Order is "day first" or "month first", or "" if no date needed one.
	Order string `json:"order,omitempty"`
	// FirstYear and LastYear span the dates, and settle the century of a year of two digits.
	FirstYear int `json:"first_year,omitempty"`
	LastYear  int `json:"last_year,omitempty"`

	// Mixed says that the table's columns differed in their marks or orders, so that none can speak for another.
	Mixed bool `json:"mixed,omitempty"`
}

func (f Format) mark() decimalMark {
	if f.Mark == "" {
		return 0
	}
	return decimalMark(f.Mark[0])
}

// Details says in words what is not plain in how the column is written, such as "in kg, decimal comma".
func (f Format) Details() string {
	var details []string
	switch {
	case f.Kind == Date:
		return f.Order
	case f.Kind != Number:
		return ""
	case f.Unit == spelling.Percent || f.Unit == shownPercent:
		details = append(details, "percentages as fractions")
	case f.Unit != "":
		details = append(details, "in "+f.Unit)
	}
	if f.mark() == spelling.Comma {
		details = append(details, "decimal comma")
	}
	return strings.Join(details, ", ")
}

// Format works out what a column holds and how it is written. Cells that do not fit are for Values to report.
func (t *Table) Format(column int) Format {
	c := t.Columns[column]
	s := c.style
	f := Format{Kind: c.kind(), Rules: currentRules, Unit: s.unit, Boolean: c.holdsBooleans()}
	mark := cmp.Or(s.mark, s.tableMark)
	if slices.Contains(c.unsure, true) {
		mark = s.markFor(s.unsureMark, Format{})
	}
	if mark != 0 {
		f.Mark = string(rune(mark))
		f.Grouped = slices.ContainsFunc(c.written, func(number string) bool {
			return strings.IndexByte(number, byte(mark.Other())) >= 0
		})
	}
	f.Mixed = s.mark != 0 && s.tableMark == 0
	if f.Kind != Date {
		return f
	}

	s = c.dateStyle()
	if s.unsureOrder || s.order != "" {
		f.Order = s.orderFor(Format{})
	}
	f.Mixed = s.fromFile && s.order != "" && s.tableOrder == ""
	days, _ := t.days(column, f)
	first, last := math.Inf(1), math.Inf(-1)
	for _, day := range days {
		if !math.IsNaN(day) {
			first, last = min(first, day), max(last, day)
		}
	}
	if first <= last {
		f.FirstYear, f.LastYear = spelling.Time(first).Year(), spelling.Time(last).Year()
	}
	return f
}

// kind goes by the first cells for dates and times, and by all cells for categories.
func (c Column) kind() string {
	dates, clocks, seen := 0, 0, 0
	for row := 0; row < len(c.Texts) && seen < records.HeadRows; row++ {
		text := c.Texts[row]
		if c.Missing(row) || text != "" && spelling.IsGap(text) {
			continue
		}
		seen++
		if spelling.IsClock(text) {
			clocks++
		} else if spelling.IsDate(text) {
			dates++
		}
	}
	switch {
	case c.Dated || 2*dates > seen:
		return Date
	case 2*clocks > seen:
		return TimeOfDay
	case c.holdsCategories():
		return Category
	}
	return Number
}

// Values reads a column in a format: as numbers, as days since 30 December 1899, or as
// fractions of a day. A missing cell is NaN. The slice may be the column's own.
func (t *Table) Values(column int, f Format) ([]float64, error) {
	if err := t.checkEarlier(column, f); err != nil {
		return nil, err
	}
	switch f.Kind {
	case Date:
		return t.days(column, f)
	case TimeOfDay:
		return t.clocks(column)
	}
	return t.numbers(column, f)
}
