package spelling

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Mark is a decimal mark. The zero value is not yet known.
type Mark byte

// The decimal marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

const (
	digits = "0123456789"
	// groupMarks may stand between thousands, as may the other decimal mark.
	groupMarks = " '’\u00a0\u202f\u2009"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// leadingDigits counts the digits that text begins with.
func leadingDigits(text string) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// Other is the mark that separates thousands where m separates decimals.
func (m Mark) Other() Mark {
	if m == Comma {
		return Point
	}
	return Comma
}

// Plain reads a number as programs write it: with at most a sign, this mark and
// an exponent. An unknown mark reads only numbers that have none.
func (m Mark) Plain(cell string) (float64, bool) {
	// ParseFloat alone would also take "nan", "infinity" and hexadecimal.
	for i := range len(cell) {
		c := cell[i]
		isSign := (c == '-' || c == '+') && (i == 0 || cell[i-1] == 'e' || cell[i-1] == 'E')
		if !isDigit(c) && c != byte(m) && !isSign && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	if cell == "" {
		return 0, false
	}
	if m == Comma {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil
}

// ungroup takes the thousands separators out of an unsigned number. Groups have
// three digits, but in India's 12,34,567 all before the last have two.
func (m Mark) ungroup(number string) (string, bool) {
	n := leadingDigits(number)
	if n < 1 || n > 3 || number[0] == '0' {
		return "", false
	}
	whole, rest := number[:n], number[n:]
	for rest != "" && rest[0] != byte(m) {
		separator, size := utf8.DecodeRuneInString(rest)
		if separator != rune(m.Other()) && !strings.ContainsRune(groupMarks, separator) {
			return "", false
		}
		rest = rest[size:]
		n = leadingDigits(rest)
		isLakh := n == 2 && separator == ',' && strings.HasPrefix(rest[n:], ",")
		if n != 3 && !isLakh {
			return "", false
		}
		whole, rest = whole+rest[:n], rest[n:]
	}
	return whole + rest, true
}

// plainly respells an unsigned number without its thousands separators, if it is one under this mark.
func (m Mark) plainly(number string) (string, bool) {
	if _, ok := m.Plain(number); ok {
		return number, true
	}
	number, ok := m.ungroup(number)
	if !ok {
		return "", false
	}
	_, ok = m.Plain(number)
	return number, ok
}
