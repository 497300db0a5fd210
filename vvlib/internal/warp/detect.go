package warp

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// Tally lists a target's distinct values in order, and how many rows have each.
type Tally struct {
	values, counts []float64
	rows           float64
}

// NewTally counts the values.
func NewTally(y []float64) Tally {
	t := Tally{rows: float64(len(y))}
	for _, value := range slices.Sorted(slices.Values(y)) {
		if len(t.values) == 0 || value != t.greatest() {
			// Adding 0 takes the sign off −0.
			t.values, t.counts = append(t.values, value+0), append(t.counts, 0)
		}
		t.counts[len(t.counts)-1]++
	}
	return t
}

func (t Tally) least() float64    { return t.values[0] }
func (t Tally) greatest() float64 { return t.values[len(t.values)-1] }

// Quantile is the least value with at least that share of the rows at or below it.
func (t Tally) Quantile(share float64) float64 {
	left := share * t.rows
	for i, count := range t.counts {
		left -= count
		if left <= 0 {
			return t.values[i]
		}
	}
	return t.greatest()
}

// Kinds are the names that Support takes, beside a range such as "0..100".
const Kinds = "real, positive, count, grade or share"

// Support returns the support that a kind names. The empty kind finds it from the values.
func (t Tally) Support(kind string) (Support, error) {
	s := Real()
	switch strings.ToLower(kind) {
	case "":
		return t.detect(), nil
	case "real":
		return s, nil
	case "count":
		return Support{Low: 0, High: Unbounded, Whole: true}, nil
	case "grade":
		const mostNamedGrades = 1000
		if len(t.values) > mostNamedGrades {
			return s, fmt.Errorf("%d values are too many for grades; the limit is %d", len(t.values), mostNamedGrades)
		}
		return t.grades(), nil
	case "positive":
		s.Low = 0
	case "share":
		s.Low, s.High = 0, 1
	default:
		low, high, _ := strings.Cut(kind, "..")
		var lowErr, highErr error
		s.Low, lowErr = strconv.ParseFloat(low, 64)
		s.High, highErr = strconv.ParseFloat(high, 64)
		if lowErr != nil || highErr != nil || !(s.Low < s.High) {
			return s, fmt.Errorf("unknown kind of target %q; give %s, or a range such as 0..100 or 5..inf", kind, Kinds)
		}
		s.Low, s.High = max(s.Low, -Unbounded), min(s.High, Unbounded)
	}
	s.Heaps = t.heaps(s)
	return s, nil
}

func (t Tally) grades() Support { return Support{Low: t.least(), High: t.greatest(), Grades: t.values} }

func (t Tally) detect() Support {
	const largestWhole = 1e15 // Beyond this, float64 has hardly any fractions.
	isFraction := func(v float64) bool { return v != math.Round(v) || math.Abs(v) > largestWhole }
	s := Real()
	s.Whole = !slices.ContainsFunc(t.values, isFraction)
	consecutive := s.Whole && t.greatest()-t.least() == float64(len(t.values)-1)
	if t.fewValued() && !consecutive && t.seenAll(s.Whole) {
		return t.grades()
	}

	last := len(t.values) - 1
	switch {
	case t.endsAt(0, 1):
		s.Low = t.least()
	case t.least() == 1 && s.Whole && t.fewValued(): // A scale of ratings.
		s.Low = 1
	case t.least() >= 0:
		s.Low = 0
	}
	switch {
	case t.endsAt(last, last-1):
		s.High = t.greatest()
	case t.greatest() <= 0:
		s.High = 0
	case t.isShare(1, 0.75) && !s.Whole:
		s.High = 1
	case t.isShare(100, 98):
		s.High = 100
	}
	if !s.Whole {
		s.Heaps = t.heaps(s)
	}
	return s
}

// fewValued reports a target whose few values each repeat often.
func (t Tally) fewValued() bool {
	const mostGrades, leastRowsEach = 20, 5
	return len(t.values) <= mostGrades && t.rows >= leastRowsEach*float64(len(t.values))
}

// seenAll reports whether further values are unlikely. By Good and Turing, their chance is the share of
// the rows whose value is seen once. Whole numbers with gaps may be counts, so all of theirs must repeat.
func (t Tally) seenAll(whole bool) bool {
	const leastRepeats, mostChance = 3, 0.005
	if whole {
		return slices.Min(t.counts) >= leastRepeats
	}
	once := floats.Count(func(count float64) bool { return count == 1 }, t.counts)
	return float64(once) <= mostChance*t.rows
}

// endsAt reports whether the values stop at an extreme one, rather than thin out there.
func (t Tally) endsAt(extreme, neighbour int) bool {
	if !t.fewValued() {
		const leastShare = 0.005
		return t.isHeap(extreme, leastShare)
	}
	if len(t.values) == 2 { // A yes or a no.
		return true
	}
	// If the counts fell on as they have been falling, the next value would have shown in this many rows.
	const convincing = 3
	unseen := t.counts[extreme] * t.counts[extreme] / t.counts[neighbour]
	return unseen >= convincing && t.counts[extreme] > convincing
}

// isHeap reports a value that is far more common than those around it.
func (t Tally) isHeap(i int, leastShare float64) bool {
	const leastRows, around, factor = 5, 3, 3
	if t.counts[i] < max(leastRows, leastShare*t.rows) {
		return false
	}
	for j := max(0, i-around); j <= min(len(t.counts)-1, i+around); j++ {
		if j != i && factor*t.counts[j] > t.counts[i] {
			return false
		}
	}
	return true
}

// isShare reports values from 0 to whole that come near the top. Values in a narrow
// range that merely end at the whole are no sign of a bound.
func (t Tally) isShare(whole, near float64) bool {
	inside := t.least() >= 0 && near < t.greatest() && t.greatest() <= whole
	return inside && (t.greatest() < whole || t.least() < whole/2)
}

// heaps lists the values that lie on a bound, and any others that stand out.
func (t Tally) heaps(s Support) (heaps []float64) {
	const leastShare = 0.05
	for i, value := range t.values {
		if value == s.Low || value == s.High || t.isHeap(i, leastShare) {
			heaps = append(heaps, value)
		}
	}
	return heaps
}
