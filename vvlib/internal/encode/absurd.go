package encode

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vv/vv/vvlib/table"
)

// noData matches the numbers that programs write for a missing one, such as −9999.
var noData = regexp.MustCompile(`^-?9{3,}(\.9+)?$`)

// SaneRange finds a few values that lie far from all the others, such as markers for no data or slips of the
// keyboard. Far is across a gap of that many times the range of the others. It returns the interval that leaves
// them out, or nil if there are none.
func SaneRange(values []float64, gap float64) *Interval {
	const mostShare = 0.15 // Of the rows, at each end.
	const markerGap = 5    // A row of nines need not be so far out.
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	if len(sorted) == 0 {
		return nil
	}
	tail := int(mostShare * float64(len(sorted)))
	low, high := tail, len(sorted)-1-tail

	// joins reports whether the next value outward belongs with those from low to high.
	joins := func(next, edge float64) bool {
		span, distance := sorted[high]-sorted[low], math.Abs(next-edge)
		if span == 0 || distance <= markerGap*span {
			return true
		}
		return distance <= gap*span && !noData.MatchString(strconv.FormatFloat(next, 'f', -1, 64))
	}
	for {
		canFall := low > 0 && joins(sorted[low-1], sorted[low])
		canRise := high < len(sorted)-1 && joins(sorted[high+1], sorted[high])
		switch {
		case canFall && (!canRise || sorted[low]-sorted[low-1] < sorted[high+1]-sorted[high]):
			low--
		case canRise:
			high++
		case low == 0 && high == len(sorted)-1:
			return nil
		default:
			return saneAround(sorted, low, high)
		}
	}
}

// saneAround reaches halfway across each gap.
func saneAround(sorted []float64, low, high int) *Interval {
	sane := &Interval{-math.MaxFloat64, math.MaxFloat64}
	if low > 0 {
		sane.Low = sorted[low-1]/2 + sorted[low]/2
	}
	if high < len(sorted)-1 {
		sane.High = sorted[high]/2 + sorted[high+1]/2
	}
	return sane
}

// NameAbsurd lists the values that an interval leaves out, as "2 absurd values (-9999 in row 7, …)".
func (i Interval) NameAbsurd(t *table.Table, values []float64) string {
	const mostNamed = 5
	var named []string
	count := 0
	for row, value := range values {
		if math.IsNaN(value) || i.Holds(value) {
			continue
		}
		count++
		if count <= mostNamed {
			named = append(named, fmt.Sprintf("%g in row %d", value, t.Line(row)))
		}
	}
	switch {
	case count == 1:
		return fmt.Sprintf("1 absurd value (%s)", named[0])
	case count > mostNamed:
		named = append(named, "…")
	}
	return fmt.Sprintf("%d absurd values (%s)", count, strings.Join(named, ", "))
}
