package table

import (
	"regexp"
	"strconv"
	"strings"
)

// mark is a decimal mark. The zero value is not yet known.
type mark byte

const (
	point mark = '.'
	comma mark = ','
)

// grouped matches a number with thousands separators, for each decimal mark.
var grouped = map[mark]*regexp.Regexp{
	point: regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, '’\x{a0}\x{202f}]\d{3})+(\.\d+)?$`),
	comma: regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. '’\x{a0}\x{202f}]\d{3})+(,\d+)?$`),
}

// parse reads a cell that is written with this decimal mark.
func (m mark) parse(cell string) (float64, bool) {
	if rest, ok := strings.CutPrefix(cell, "−"); ok {
		cell = "-" + rest
	}
	// ParseFloat alone would also take "nan", "infinity" and hexadecimal.
	plain := true
	for i := range len(cell) {
		c := cell[i]
		plain = plain && ('0' <= c && c <= '9' || c == byte(m) || c == '-' || c == '+' || c == 'e' || c == 'E')
	}
	if !plain {
		if !grouped[m].MatchString(cell) {
			return 0, false
		}
		cell = strings.Map(func(r rune) rune {
			if r == rune(m) || r == '-' || '0' <= r && r <= '9' {
				return r
			}
			return -1
		}, cell)
	}
	if m == comma {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil
}

// markOf returns the only decimal mark under which the cell is a number, or zero.
func markOf(cell string) mark {
	_, withPoint := point.parse(cell)
	_, withComma := comma.parse(cell)
	switch {
	case withPoint && !withComma:
		return point
	case withComma && !withPoint:
		return comma
	}
	return 0
}

// isAmbiguous reports a cell such as 1,234, whose value depends on the mark.
func isAmbiguous(cell string) bool {
	a, withPoint := point.parse(cell)
	b, withComma := comma.parse(cell)
	return withPoint && withComma && a != b
}

func isNumber(cell string) bool {
	_, withPoint := point.parse(cell)
	_, withComma := comma.parse(cell)
	return withPoint || withComma
}

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "?", "nan", "null":
		return true
	}
	return false
}

// isText reports a cell that is neither a number nor missing.
func isText(cell string) bool { return !isNumber(cell) && !isMissing(cell) }
