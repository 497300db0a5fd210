package spelling

import (
	"strconv"
	"strings"
	"time"
)

// The orders in which a date such as 03/04/2025 may be written. "" is not yet known.
const (
	DayFirst   = "day first"
	MonthFirst = "month first"
)

// dateLayouts are those that read one way only, and those of each order.
var dateLayouts = map[string][]string{
	"": {
		"2006-1-2", "2006/1/2", "2006.1.2", "2006-01", "2006/01", "2006-Jan-2", "2006年1月2日",
		"2.1.2006", "2.1.06", "2. 1. 2006",
		"2 Jan 2006", "2 January 2006", "2 Jan 06", "2-Jan-2006", "2-Jan-06", "2/Jan/2006", "2Jan2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "Jan 2006", "January 2006", "Jan-2006",
		"Mon, 2 Jan 2006", "Mon, Jan 2, 2006", "Mon Jan 2 2006", "Monday, 2 January 2006", "Monday, January 2, 2006",
	},
	DayFirst:   {"2/1/2006", "2-1-2006", "2/1/06", "2-1-06"},
	MonthFirst: {"1/2/2006", "1-2-2006", "1/2/06", "1-2-06"},
}

// DayOrder looks at a cell that begins as 03/04/25 does. It returns the order that
// the cell shows; or, where the order matters and either is possible, that it is ambiguous.
func DayOrder(cell string) (order string, ambiguous bool) {
	first, second, ok := dayAndMonth(cell)
	switch {
	case !ok || min(first, second) > 12 || max(first, second) > 31 || min(first, second) == 0:
		return "", false
	case first > 12:
		return DayFirst, false
	case second > 12:
		return MonthFirst, false
	}
	return "", first != second
}

// dayAndMonth reads the first two fields of a date whose year comes last, between slashes or hyphens.
func dayAndMonth(cell string) (first, second int, ok bool) {
	var fields [2]int
	for i := range fields {
		n := leadingDigits(cell)
		if n < 1 || n > 2 || n == len(cell) || cell[n] != '/' && cell[n] != '-' {
			return 0, 0, false
		}
		fields[i], _ = strconv.Atoi(cell[:n])
		cell = cell[n+1:]
	}
	yearDigits := leadingDigits(cell)
	return fields[0], fields[1], yearDigits == 2 || yearDigits == 4
}

// Dates reads the dates of one column. It tries the layout of the last cell first, since a column rarely has two.
type Dates struct {
	Order string // With "", only dates that show their own order are read.
	last  int
}

// Parse reads a date, which a time and its zone may follow. With no zone it is in UTC.
// A year of two digits is reported as short, and its century is for the caller to settle.
func (d *Dates) Parse(cell string) (at time.Time, shortYear, ok bool) {
	const shortest, longest = len("1/2/06"), 64
	if len(cell) < shortest || len(cell) > longest {
		return at, false, false
	}
	date, clock := cutClock(OneSpace(cell))
	var sinceMidnight time.Duration
	if clock != "" {
		sinceMidnight, ok = parseZonedClock(clock)
		if !ok {
			return at, false, false
		}
	}
	layouts := dateLayouts[""]
	if _, _, ordered := dayAndMonth(date); ordered {
		layouts = d.orderedLayouts(date)
	}
	for i := range layouts {
		index := (d.last + i) % len(layouts)
		midnight, err := time.Parse(layouts[index], date)
		if err == nil {
			d.last = index
			return midnight.Add(sinceMidnight), !strings.Contains(layouts[index], "2006"), true
		}
	}
	return at, false, false
}

func (d *Dates) orderedLayouts(date string) []string {
	if d.Order != "" {
		return dateLayouts[d.Order]
	}
	switch order, ambiguous := DayOrder(date); {
	case ambiguous:
		return nil
	case order == MonthFirst:
		return dateLayouts[MonthFirst]
	}
	return dateLayouts[DayFirst]
}

// IsDate reports a date in either order.
func IsDate(cell string) bool {
	var dates Dates
	if _, ambiguous := DayOrder(cell); ambiguous {
		dates.Order = DayFirst
	}
	_, _, ok := dates.Parse(cell)
	return ok
}

// cutClock splits a timestamp before the digits that stand in front of its first colon.
func cutClock(cell string) (date, clock string) {
	colon := strings.IndexByte(cell, ':')
	if colon < 0 {
		return cell, ""
	}
	start := len(strings.TrimRight(cell[:colon], digits))
	return strings.TrimRight(cell[:start], " T,"), cell[start:]
}

// Spreadsheets count days from 30 December 1899.
const (
	unixEpochDay = 25569
	secondsInDay = 86400
)

// Days counts as spreadsheets do.
func Days(at time.Time) float64 {
	seconds := float64(at.Unix()) + float64(at.Nanosecond())/1e9
	return unixEpochDay + seconds/secondsInDay
}

// Time undoes Days, to the millisecond.
func Time(days float64) time.Time {
	seconds := (days - unixEpochDay) * secondsInDay
	whole := int64(seconds)
	fraction := time.Duration((seconds - float64(whole)) * float64(time.Second))
	return time.Unix(whole, 0).Add(fraction).Round(time.Millisecond).UTC()
}

// FormatDate writes a moment as Parse reads it, and leaves out a time of midnight.
func FormatDate(at time.Time) string {
	return strings.TrimSuffix(at.UTC().Format("2006-01-02 15:04:05.999999999"), " 00:00:00")
}
