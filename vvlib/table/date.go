package table

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// DateOrder says how to read a date such as 03/04/2025.
type DateOrder = string

// The orders. With AnyOrder, the column's own cells must tell.
const (
	AnyOrder   DateOrder = ""
	DayFirst   DateOrder = "day first"
	MonthFirst DateOrder = "month first"
)

var dateLayouts = map[DateOrder][]string{
	AnyOrder: withTimes("2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "2006-01"),
	DayFirst:   withTimes("2/1/2006", "2-1-2006", "2/1/06"),
	MonthFirst: withTimes("1/2/2006", "1-2-2006", "1/2/06"),
}

func withTimes(dates ...string) (layouts []string) {
	for _, clock := range []string{"", " 15:04:05", "T15:04:05", " 15:04", "T15:04", "T15:04:05Z07:00", " 15:04:05Z07:00", " 3:04 PM", " 3:04:05 PM"} {
		for _, date := range dates {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}

// dateParser tries the layout of the last cell first, since a column rarely has two.
type dateParser struct {
	layouts []string
	last    int
}

func newDateParser(order DateOrder) *dateParser {
	if order == AnyOrder {
		return &dateParser{layouts: dateLayouts[AnyOrder]}
	}
	return &dateParser{layouts: slices.Concat(dateLayouts[AnyOrder], dateLayouts[order])}
}

// days counts from 30 December 1899, as spreadsheets do. It is NaN for any other text.
func (p *dateParser) days(text string) float64 {
	const unixEpoch, secondsInDay = 25569, 86400
	for i := 0; i < len(p.layouts) && strings.ContainsAny(text, "0123456789"); i++ {
		layout := (p.last + i) % len(p.layouts)
		if at, err := time.Parse(p.layouts[layout], text); err == nil {
			p.last = layout
			return unixEpoch + float64(at.Unix())/secondsInDay
		}
	}
	return math.NaN()
}

var shownDate = regexp.MustCompile(`^\d+[-/.]\d+[-/.]\d+|^(\d+[- ])?[A-Z][a-z]{2,8}[- ]\d+`)

// showsDate reports a number that a workbook displays as a date.
func (r record) showsDate(j int) bool {
	return j < min(len(r.cells), len(r.shown)) && isNumber(r.cells[j]) && shownDate.MatchString(r.shown[j])
}

// HoldsDates reports whether most of the column's first cells are dates.
func (c Column) HoldsDates() bool {
	dayFirst, monthFirst := newDateParser(DayFirst), newDateParser(MonthFirst)
	dates, seen := 0, 0
	for row := 0; row < len(c.Texts) && seen < headRows; row++ {
		if c.Missing(row) {
			continue
		}
		if seen++; !math.IsNaN(dayFirst.days(c.Texts[row])) || !math.IsNaN(monthFirst.days(c.Texts[row])) {
			dates++
		}
	}
	return c.Dated || 2*dates > seen
}

// Days returns a column of dates as days since 30 December 1899, with NaN for a
// missing cell, and the order that it needed.
func (t *Table) Days(column int, order DateOrder) ([]float64, DateOrder, error) {
	read := func(order DateOrder) (days []float64, badRow int) {
		c, parser := t.Columns[column], newDateParser(order)
		for row, value := range c.Numbers {
			if c.Text(row) != "" {
				value = parser.days(c.Texts[row])
			}
			if !c.Missing(row) && (math.IsNaN(value) || c.Text(row) == "" && !c.Dated) {
				return nil, row
			}
			days = append(days, value)
		}
		return days, -1
	}
	days, bad := read(order)
	if bad >= 0 && order == AnyOrder {
		dayFirst, badDayFirst := read(DayFirst)
		monthFirst, badMonthFirst := read(MonthFirst)
		switch {
		case badDayFirst < 0 && badMonthFirst < 0:
			return nil, order, t.CellError(bad, column, "%q could have the day or the month first, and no other cell tells; write dates as 2025-03-04", t.Columns[column].Texts[bad])
		case badDayFirst < 0:
			return dayFirst, DayFirst, nil
		case badMonthFirst < 0:
			return monthFirst, MonthFirst, nil
		}
		bad = max(badDayFirst, badMonthFirst)
	}
	if bad >= 0 {
		return nil, order, t.CellError(bad, column, "%.40q is not a date%s", t.Columns[column].Key(bad), map[bool]string{true: " with the " + order}[order != AnyOrder])
	}
	return days, order, nil
}
