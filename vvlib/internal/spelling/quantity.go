package spelling

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Percent is the one unit that changes a value: 12% is 0.12, as a spreadsheet stores it.
const Percent = "%"

// Quantity is a number as people type it, such as ($1,250.00), 12,5 % or 3kg.
type Quantity struct {
	// Unit is the currency, then what follows the number. It may be "".
	Unit string

	negative bool
	prefixed bool   // By a currency.
	point    string // The digits as a plain number under each mark, or "" where they are none.
	comma    string
}

// SplitQuantity reads a number with its sign and unit.
func SplitQuantity(cell string) (Quantity, bool) {
	if !isASCII(cell) {
		cell = minusSigns.Replace(OneSpace(width.Fold.String(cell)))
	}
	before, number, after := cutNumber(cell)
	if number == "" {
		return accountantsZero(cell)
	}
	var q Quantity
	before, after, q.negative = cutSign(before, after)
	before, after = strings.TrimLeftFunc(before, unicode.IsSpace), strings.TrimSpace(after)
	if before != "" && !isCurrency(before) || after != "" && !isUnit(after) {
		return Quantity{}, false
	}
	q.prefixed = before != ""
	q.Unit = unitName(strings.TrimSpace(before)) + unitName(after)
	if plain, ok := Point.plainly(number); ok {
		q.point = plain
	}
	if plain, ok := Comma.plainly(number); ok {
		q.comma = plain
	}
	return q, q.point != "" || q.comma != ""
}

var minusSigns = strings.NewReplacer("−", "-", "–", "-")

// cutNumber finds the first run of digits, with the marks and the exponent inside it.
func cutNumber(cell string) (before, number, after string) {
	start := strings.IndexAny(cell, digits)
	if start < 0 {
		return cell, "", ""
	}
	end := start
	for {
		end += leadingDigits(cell[end:])
		link, size := utf8.DecodeRuneInString(cell[end:])
		isExponent := link == 'e' || link == 'E'
		if isExponent && strings.IndexAny(cell[end+size:], "+-") == 0 {
			size++
		}
		links := isExponent || link == '.' || link == ',' || strings.ContainsRune(groupMarks, link)
		if !links || leadingDigits(cell[end+size:]) == 0 {
			break
		}
		end += size
	}
	if start > 0 && (cell[start-1] == '.' || cell[start-1] == ',') {
		start--
	}
	return cell[:start], cell[start:end], cell[end:]
}

// cutSign takes one sign from around a number: a leading one, accountants' brackets or a trailing minus.
func cutSign(before, after string) (_, _ string, negative bool) {
	without := func(text, sign string) string { return strings.Replace(text, sign, "", 1) }
	switch {
	case strings.Contains(before, "-"):
		return without(before, "-"), after, true
	case strings.Contains(before, "(") && strings.Contains(after, ")"):
		return without(before, "("), without(after, ")"), true
	case after == "-" || strings.HasPrefix(after, "- ") && isCurrency(after[2:]):
		return before, after[1:], true
	}
	return without(before, "+"), after, false
}

// accountantsZero reads "$ -", which is how the accounting format of a spreadsheet shows 0.
func accountantsZero(cell string) (Quantity, bool) {
	rest, found := strings.CutSuffix(cell, "-")
	if !found {
		rest, found = strings.CutPrefix(cell, "-")
	}
	rest = strings.TrimSpace(rest)
	if !found || !isCurrency(rest) {
		return Quantity{}, false
	}
	return Quantity{Unit: unitName(rest), point: "0", comma: "0"}, true
}

// isCurrency reports a sign such as $, R$ or kr, or a code such as "CHF ". A code needs
// its space, which tells it from the start of an identifier.
func isCurrency(text string) bool {
	if code, spaced := strings.CutSuffix(text, " "); spaced && len(code) == 3 && code == strings.ToUpper(code) {
		if _, err := currency.ParseISO(code); err == nil {
			return true
		}
	}
	text = strings.TrimSpace(text)
	if slices.Contains([]string{"kr", "kr.", "Rs", "Rs.", "Rp", "Fr.", "zł", "Kč"}, text) {
		return true
	}
	sign := strings.TrimLeftFunc(text, unicode.IsUpper)
	first, size := utf8.DecodeRuneInString(sign)
	return size == len(sign) && unicode.Is(unicode.Sc, first)
}

// IsCurrency reports a unit that is a currency's sign or code.
func IsCurrency(unit string) bool { return isCurrency(unit + " ") }

// isUnit reports one short word such as kg, °C, m2, km/h or €.
func isUnit(text string) bool {
	const longest = 12
	word := strings.TrimRight(text, "23.")
	isClock, isFraction := isOneOf(word, []string{"am", "pm"}), strings.HasSuffix(word, "/")
	if word == "" || utf8.RuneCountInString(word) > longest || isClock || isFraction {
		return false
	}
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.Sc, unicode.So) && !strings.ContainsRune("%‰/²³·", r)
	})
}

var currencySigns = map[string]string{"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}

// unitName gives the spellings of one unit the same name.
func unitName(unit string) string {
	if !isASCII(unit) {
		unit = norm.NFKC.String(unit)
	}
	return cmp.Or(currencySigns[unit], unit)
}

// Scales reports a unit such as % or the k of $50k, without which the same digits are another value.
func Scales(unit string) bool {
	suffix := strings.TrimLeftFunc(unit, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	return slices.Contains([]string{Percent, "‰", "k", "K", "M", "B", "mn", "bn", "Mio", "Mio."}, suffix)
}

// Value is the quantity under a decimal mark. An unknown mark reads only numbers that need none.
func (q Quantity) Value(m Mark) (float64, bool) {
	number := q.point
	switch {
	case m == Comma:
		number = q.comma
	case m == 0 && q.point != q.comma:
		return 0, false
	}
	divisor := 1.0
	if q.Unit == Percent && strings.ContainsAny(number, "eE") {
		divisor = 100
	} else if q.Unit == Percent {
		number += "e-2" // Unlike 12.3/100, this is the same float as 0.123.
	}
	value, ok := m.Plain(number)
	if q.negative {
		value = -value
	}
	return value / divisor, ok
}

// Tells returns the decimal mark that the quantity shows, or zero.
func (q Quantity) Tells() Mark {
	switch {
	case q.comma == "":
		return Point
	case q.point == "":
		return Comma
	case q.prefixed && strings.Contains(q.comma, ",") && slices.Contains([]string{"$", "£", "¥", "₹"}, q.Unit):
		return Point // Nobody who writes $1,250 means a dollar and a quarter.
	}
	return 0
}

// Ambiguous reports digits such as 1,234, whose value depends on the mark.
func (q Quantity) Ambiguous() bool { return q.point != "" && q.comma != "" && q.point != q.comma }

// Separator is the mark that stands in an ambiguous quantity.
func (q Quantity) Separator() Mark {
	if strings.Contains(q.point, ".") {
		return Point
	}
	return Comma
}
