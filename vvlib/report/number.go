package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/vv/vv/vvlib/internal/numtext"
)

// Numbers in this range of sizes have no exponent.
const leastPlain, plainLimit = 0.001, 1e6

// paperFormat is the format of every number in a study's tables: three significant digits,
// but two decimals from 10 to 100 and whole numbers above, as in 0.0942, 2.99, 86.76 and 1202.
func paperFormat(value float64) string {
	size := math.Abs(value)
	switch {
	case size == 0:
		return "0"
	case size < leastPlain || size >= plainLimit || math.IsNaN(size):
		return strconv.FormatFloat(value, 'e', 2, 64)
	case size >= 100:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	leadingZeros := max(0, -int(math.Floor(math.Log10(size))))
	return strconv.FormatFloat(value, 'f', 2+leadingZeros, 64)
}

// reprint writes a published number in paperFormat's notation, and adds no digit to it.
func reprint(text string) string {
	value := numtext.Parse(text)
	size := math.Abs(value)
	switch {
	case size >= 100 && size < plainLimit:
		return paperFormat(value)
	case size >= leastPlain && size < 100 && strings.Contains(text, "e"):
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
