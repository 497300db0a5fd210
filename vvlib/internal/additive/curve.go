package additive

import (
	"math"
	"slices"
	"sort"
)

// Curve is the term of a number: a straight line, a step for each quantile bin, and a slope
// within each bin. Each of the three is kept only if the rows show it.
type Curve struct {
	x   []float32 // Standardised and clipped; 0 for a missing value.
	bin []uint8   // Bin 0 holds the missing values.

	slope float64
	bins  []segment
}

type segment struct{ centre, level, slope float64 }

// NewCurve takes standardised values, with NaN for a missing one.
func NewCurve(values []float64) *Curve {
	const mostBins, leastRowsEach, mostSorted = 16, 12, 2000
	const clip = 4 // Stds. A wild value must not set the slope.
	var sorted []float64
	for i := 0; i < len(values); i += 1 + len(values)/mostSorted {
		if !math.IsNaN(values[i]) {
			sorted = append(sorted, values[i])
		}
	}
	slices.Sort(sorted)
	bins := max(2, min(mostBins, len(values)/leastRowsEach))
	var tops []float64
	for b := 1; b < bins && len(sorted) > 0; b++ {
		tops = append(tops, sorted[b*len(sorted)/bins])
	}
	tops = slices.Compact(tops)

	c := &Curve{x: make([]float32, len(values)), bin: make([]uint8, len(values)), bins: make([]segment, len(tops)+2)}
	for i, value := range values {
		if !math.IsNaN(value) {
			c.x[i] = float32(max(-clip, min(clip, value)))
			c.bin[i] = uint8(1 + sort.SearchFloat64s(tops, value))
		}
	}
	return c
}

// sums are the weighted sums that a least-squares line needs.
type sums struct{ weight, x, y, xx, xy float64 }

func (s *sums) add(other sums) {
	*s = sums{s.weight + other.weight, s.x + other.x, s.y + other.y, s.xx + other.xx, s.xy + other.xy}
}

// line returns the slope and the sum of squares of x about its mean, which is 0 if x is constant.
func (s sums) line() (slope, spread float64) {
	const rounding = 1e-9
	spread = s.xx - s.x*s.x/s.weight
	if !(spread > rounding*s.weight) {
		return 0, 0
	}
	return (s.xy - s.x*s.y/s.weight) / spread, spread
}

func (c *Curve) fit(r Residuals) float64 {
	inBin := make([]sums, len(c.bins))
	for i, y := range r.Values {
		w, x := r.Weights[i], float64(c.x[i])
		inBin[c.bin[i]].add(sums{w, w * x, w * y, w * x * x, w * x * y})
	}
	var all sums
	for _, s := range inBin {
		all.add(s)
	}

	best := 0.0
	// kept is the James–Stein share of a part that the rows show, and 0 of any other.
	kept := func(squares, freedom float64) float64 {
		evidence := r.evidence(squares, max(1, freedom))
		best = max(best, evidence)
		if evidence <= 1 {
			return 0
		}
		return 1 - freedom*r.variance/squares
	}
	slope, spread := all.line()
	c.slope = slope * kept(slope*slope*spread, 1)

	var levelSquares, levels, slopeSquares, slopes float64
	for b, s := range inBin {
		c.bins[b] = segment{}
		if s.weight == 0 {
			continue
		}
		centre := s.x / s.weight
		level := s.y/s.weight - all.y/all.weight - c.slope*(centre-all.x/all.weight)
		levelSquares += s.weight * level * level
		levels++
		own, spread := s.line()
		if spread > 0 {
			own -= c.slope
			slopeSquares += spread * own * own
			slopes++
		}
		c.bins[b] = segment{centre, level, own}
	}
	ofLevels, ofSlopes := kept(levelSquares, levels-1), kept(slopeSquares, slopes)
	for b := range c.bins {
		c.bins[b].level *= ofLevels
		c.bins[b].slope *= ofSlopes
	}
	return best
}

func (c *Curve) add(values []float64, sign float64) {
	for i, x := range c.x {
		s := &c.bins[c.bin[i]]
		values[i] += sign * (c.slope*float64(x) + s.level + s.slope*(float64(x)-s.centre))
	}
}
