package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/vv/vv/vvlib/internal/numtext"
)

// reprint writes a published number in the notation of numtext.Brief, and adds no digit to it.
func reprint(text string) string {
	value := numtext.Parse(text)
	size := math.Abs(value)
	isPlain := !strings.Contains(numtext.Brief(value), "e")
	switch {
	case isPlain && size >= 100:
		return numtext.Brief(value)
	case isPlain && strings.Contains(text, "e"):
		return strconv.FormatFloat(value, 'f', max(0, -lastPlace(text)), 64)
	}
	return text
}

// lastPlace is the power of ten of the last digit of a number such as 0.25 or 1.2e-03.
func lastPlace(text string) int {
	mantissa, exponent, _ := strings.Cut(text, "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent) // 0 if there is none.
	return power - len(decimals)
}
