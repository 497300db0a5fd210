package table

import (
	"math"
	"strings"
	"time"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// dateStyle is the column's style. The cells of a table that was built in memory have yet to be looked at.
func (c Column) dateStyle() style {
	s := c.style
	for row := 0; row < len(c.Texts) && !s.fromFile && s.order == ""; row++ {
		s.order, _ = spelling.DayOrder(c.Texts[row])
	}
	return s
}

// days counts from 30 December 1899, as spreadsheets do.
func (t *Table) days(column int, f Format) ([]float64, error) {
	c := t.Columns[column]
	dates := spelling.Dates{Order: c.dateStyle().orderFor(f)}
	thisYear := time.Now().Year()
	days := make([]float64, len(c.Numbers))
	for row, value := range c.Numbers {
		text := c.Text(row)
		if text == "" && (c.Dated || math.IsNaN(value)) || text != "" && spelling.IsGap(text) {
			days[row] = value
			continue
		}
		at, shortYear, ok := dates.Parse(text)
		if !ok {
			return nil, t.notADate(row, column, dates.Order)
		}
		if shortYear {
			year, settled := f.fullYear(at.Year()%100, thisYear)
			if !settled {
				return nil, t.CellError(row, column, "the century of %q is unclear; write years with four digits", text)
			}
			at = at.AddDate(year-at.Year(), 0, 0)
		}
		days[row] = spelling.Days(at)
	}
	return days, nil
}

// fullYear gives a year of two digits the century that is plainly nearer to the years of training. With no such
// years, it lies from 1969 (as in POSIX) to next year. Between those, '50 may be a birth or a bond's maturity.
func (f Format) fullYear(short, thisYear int) (year int, settled bool) {
	const plainlyNearer, firstShortYear = 25, 1969
	early, late := 1900+short, 2000+short
	if f.LastYear == 0 {
		if late <= thisYear+1 {
			return late, true
		}
		return early, early >= firstShortYear
	}
	distance := func(year int) int { return max(0, f.FirstYear-year, year-f.LastYear) }
	if distance(early) < distance(late) {
		return early, distance(early) == 0 || distance(early)+plainlyNearer <= distance(late)
	}
	return late, distance(late) == 0 && distance(early) > 0 || distance(late)+plainlyNearer <= distance(early)
}

func (t *Table) notADate(row, column int, order string) error {
	c := t.Columns[column]
	written := c.Written(row)
	problem := "is not a date"
	switch _, ambiguous := spelling.DayOrder(written); {
	case ambiguous && order == "":
		problem = "could have the day or the month first, and no other cell tells; write dates as 2025-03-04"
	case c.Text(row) == "":
		problem = "is a number, not a date; write dates as 2025-03-04"
	case order != "":
		problem += " with the " + order
	}
	return t.CellError(row, column, "%.40q %s", written, problem)
}

// clocks reads times of day, and durations in hours, as fractions of a day.
func (t *Table) clocks(column int) ([]float64, error) {
	c := t.Columns[column]
	fractions := make([]float64, len(c.Numbers))
	hasSeconds, longWithout := false, -1
	for row, value := range c.Numbers {
		text := c.Text(row)
		if text == "" && (!c.style.fromFile || math.IsNaN(value)) || text != "" && spelling.IsGap(text) {
			fractions[row] = value
			continue
		}
		fraction, ok := dayFraction(text)
		if !ok {
			return nil, t.CellError(row, column, "%.40q is not a time such as 14:30", c.Written(row))
		}
		fractions[row] = fraction
		if strings.Count(text, ":") == 2 {
			hasSeconds = true
		} else if fraction > 1 {
			longWithout = row
		}
	}
	if hasSeconds && longWithout >= 0 { // Race times, such as 58:10 beside 1:02:45.
		return nil, t.CellError(longWithout, column, "%q could be hours and minutes, or minutes and seconds; "+
			"write every time as 0:58:10", c.Text(longWithout))
	}
	return fractions, nil
}

func dayFraction(clock string) (float64, bool) {
	sinceMidnight, ok := spelling.Clock(clock)
	return sinceMidnight.Hours() / 24, ok
}
