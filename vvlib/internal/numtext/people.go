package numtext

import (
	"fmt"
	"math"
	"strconv"
)

// Brief writes a number for people: three significant digits, but two decimals from
// 10 to 100 and whole numbers above, as in 0.0942, 2.99, 86.76 and 1202.
func Brief(value float64) string {
	const leastPlain, plainLimit = 0.001, 1e6 // Sizes in this range have no exponent.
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

// Percent writes a share for people, such as 12.5%.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
