package warp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Candidate is a warp that a target might have.
type Candidate struct {
	*Warp
	Name string
	// Parameters counts the numbers that were fitted to the target's values to make it.
	Parameters int
}

// Candidates lists warps of a target, the simplest first, each scaled so that z is standardised.
// A target that is to be forecast gets only those that can follow it far beyond its range.
func (t Tally) Candidates(s Support, forecast bool) []Candidate {
	// The knots of a curve go on for this many ranges of the target, where no bound stops them.
	reach := 0.5
	if forecast {
		reach = 5
	}
	low, high := t.span(s, reach)
	var all []Candidate
	add := func(name string, parameters int, w *Warp) {
		if w.Valid() {
			all = append(all, Candidate{t.standardised(w), name, parameters})
		}
	}

	insideHeap := func(heap float64) bool { return s.Low < heap && heap < s.High }
	if !slices.ContainsFunc(s.Heaps, insideHeap) {
		add("linear", 0, &Warp{Support: s, Z: []float64{0, 1}, Places: []float64{low, high}})
		for _, c := range t.curves(s) {
			add(c.name, 2, c.warp(s, low, high))
		}
	}
	if !forecast || len(all) == 0 {
		scores := t.normalScores(s)
		add("normal scores", len(scores.Z), scores)
	}
	return all
}

// span is the range of places that the knots cover. It ends halfway to a bound, which leaves room to bend.
func (t Tally) span(s Support, reach float64) (low, high float64) {
	least, greatest := s.place(t.least()), s.place(t.greatest())
	lowLimit, highLimit := s.limits()
	beyond := reach * (greatest - least)
	return max(least-beyond, least/2+lowLimit/2), min(greatest+beyond, greatest/2+highLimit/2)
}

// curve is z = asinh((y − centre)/scale). It is linear within a scale of the centre, and a logarithm beyond.
type curve struct {
	name          string
	centre, scale float64
}

func (c curve) z(y float64) float64 { return math.Asinh((y - c.centre) / c.scale) }
func (c curve) y(z float64) float64 { return c.centre + c.scale*math.Sinh(z) }

// bulk is the curve that is straight across the middle half of the values.
func (t Tally) bulk() curve {
	return curve{"compressed tails", t.Quantile(0.5), t.Quantile(0.75) - t.Quantile(0.25)}
}

func (t Tally) curves(s Support) []curve {
	if s.Grades != nil {
		return nil
	}
	curves := []curve{t.bulk()}
	for _, bound := range []float64{s.Low, s.High} {
		if math.Abs(bound) == Unbounded {
			continue
		}
		nearest := math.Inf(1)
		for _, value := range t.values {
			if value != bound {
				nearest = min(nearest, math.Abs(value-bound))
			}
		}
		curves = append(curves, curve{"logarithmic", bound, nearest})
		curves = append(curves, curve{"half logarithmic", bound, math.Abs(t.Quantile(0.5) - bound)})
	}
	return slices.DeleteFunc(curves, func(c curve) bool { return c.scale == 0 })
}

func (c curve) warp(s Support, low, high float64) *Warp {
	// The slope changes by at most this share from one segment to the next, up to a limit on the knots.
	const bend, mostKnots = 0.05, 400
	first, last := c.z(low), c.z(high)
	knots := int(max(2, min(mostKnots, (last-first)/bend)))
	w := &Warp{Support: s, Z: floats.Span(make([]float64, knots), first, last)}
	for _, z := range w.Z {
		w.Places = append(w.Places, c.y(z))
	}
	w.Places[0], w.Places[knots-1] = low, high // Exactly, since either may be a heap.
	return w
}

// normalScores is the warp under which z is close to a standard Normal over all rows.
func (t Tally) normalScores(s Support) *Warp {
	// A segment ends once it spans this much z, or holds this share of the rows outside heaps.
	const mostSpan, mostShare, leastRows = 0.3, 0.08, 25
	// With a few rows it also ends at this share of the bulk's range, so as to follow a valley between two peaks.
	const mostLength, fewRows = 0.05, 4
	bulkLow, bulkHigh := s.place(t.Quantile(0.05)), s.place(t.Quantile(0.95))
	spread := t.rows
	for _, heap := range s.Heaps {
		spread -= t.counts[slices.Index(t.values, heap)]
	}
	mostRows := max(leastRows, mostShare*spread)

	w := &Warp{Support: s}
	rowsAtKnot := math.Inf(-1)
	// knot says that this many rows lie below a place.
	knot := func(place, rows float64, needed bool) {
		z := distuv.UnitNormal.Quantile((rows + 0.5) / (t.rows + 1))
		ends := len(w.Z) == 0
		if last, passed := len(w.Z)-1, rows-rowsAtKnot; !ends && passed > 0 {
			inValley := passed >= fewRows && place < bulkHigh && place-w.Places[last] > mostLength*(bulkHigh-bulkLow)
			ends = needed || inValley || passed >= mostRows || z-w.Z[last] >= mostSpan
		}
		if ends {
			w.Z, w.Places, rowsAtKnot = append(w.Z, z), append(w.Places, place), rows
		}
	}
	below := 0.0
	for i, value := range t.values {
		place, count, isLast := s.place(value), t.counts[i], i == len(t.values)-1
		switch {
		case s.Discrete():
			knot(place-0.5, below, count >= mostRows)
			knot(place+0.5, below+count, count >= mostRows || isLast)
		case value == s.Low:
			knot(place, count, true)
		case value == s.High:
			knot(place, below, true)
		case slices.Contains(s.Heaps, value):
			knot(place, below, true)
			knot(place, below+count, true)
		default:
			knot(place, below+count/2, isLast)
		}
		below += count
	}
	w.openEnds(t.span(s, 0))
	if bulk := t.bulk(); bulk.scale > 0 && s.Grades == nil {
		return w.keepingApart(bulk)
	}
	return w
}

// keepingApart gives a long segment room in z, and the shape of a curve. Normal scores alone put rare
// large values right beside the others, and every row near that edge would spill over onto them.
func (w *Warp) keepingApart(c curve) *Warp {
	const leastRate, mostPiece = 0.7, 0.3 // z for each unit of the curve, and units in one new segment.
	apart := &Warp{Support: w.Support, Z: []float64{w.Z[0]}, Places: []float64{w.Places[0]}}
	for segment := range len(w.Z) - 1 {
		from, to := c.z(w.Places[segment]), c.z(w.Places[segment+1])
		start, span := apart.Z[len(apart.Z)-1], max(w.Z[segment+1]-w.Z[segment], leastRate*(to-from))
		pieces := max(1, math.Ceil((to-from)/mostPiece))
		for piece := 1.0; piece < pieces; piece++ {
			apart.Z = append(apart.Z, start+span*piece/pieces)
			apart.Places = append(apart.Places, c.y(from+(to-from)*piece/pieces))
		}
		apart.Z, apart.Places = append(apart.Z, start+span), append(apart.Places, w.Places[segment+1])
	}
	return apart
}

// openEnds makes sure that the outer segments rise, where a heap is an extreme value but not a bound.
func (w *Warp) openEnds(low, high float64) {
	width := max(high-low, math.SmallestNonzeroFloat32)
	if len(w.Z) < 2 || w.slope(0) == 0 {
		w.Z = slices.Insert(w.Z, 0, w.Z[0]-1)
		w.Places = slices.Insert(w.Places, 0, max(w.Places[0]-width, w.Places[0]/2+w.Low/2))
	}
	if last := len(w.Z) - 1; w.slope(last-1) == 0 {
		w.Z = append(w.Z, w.Z[last]+1)
		w.Places = append(w.Places, min(w.Places[last]+width, w.Places[last]/2+w.High/2))
	}
}

// standardised moves and scales z to a mean of 0 and a std of 1 over the rows, outliers aside.
func (t Tally) standardised(w *Warp) *Warp {
	const mostRows = 5000
	var points []float64
	stride, passed := max(1, t.rows/mostRows), 0.0
	for i, count := range t.counts {
		for passed += count; passed > stride*float64(len(points)); {
			points = append(points, w.Cell(t.values[i]).Point(0))
		}
	}
	outliers := 1 + len(points)/100 // At each end.
	if inner := points[outliers:max(outliers, len(points)-outliers)]; len(inner) > 1 && inner[0] < inner[len(inner)-1] {
		points = inner
	}
	if mean, std := stat.PopMeanStdDev(points, nil); std > 0 {
		floats.AddConst(-mean, w.Z)
		floats.Scale(1/std, w.Z)
	}
	return w
}

// Point is one z that stands for the cell: its middle, or one at some depth inside a cell without an end.
func (c Cell) Point(depth float64) float64 {
	switch {
	case math.IsInf(c.Low, -1):
		return c.High - depth
	case math.IsInf(c.High, 1):
		return c.Low + depth
	}
	return c.Low + (c.High-c.Low)/2
}
