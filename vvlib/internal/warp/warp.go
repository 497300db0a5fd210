package warp

import (
	"math"
	"slices"
	"sort"
)

// Warp is the rising function from z to the target. It is linear between its knots.
// Beyond them it goes straight on, or bends so as to approach a bound. Straight tails
// keep the target's mean and variance finite, however sharply the middle curves.
type Warp struct {
	Support
	// Z rises strictly. Places has the target's place at each Z, and is level only across a heap.
	Z      []float64 `json:"z"`
	Places []float64 `json:"places"`
}

// Linear is the warp y = mean + std·z of a target that can be any number.
func Linear(mean, std float64) *Warp {
	return &Warp{Support: Real(), Z: []float64{0, 1}, Places: []float64{mean, mean + std}}
}

// Valid checks a warp that was read from a file.
func (w *Warp) Valid() bool {
	if w == nil || len(w.Z) < 2 || len(w.Z) != len(w.Places) || (w.Grades != nil && len(w.Grades) == 0) {
		return false
	}
	for i := range len(w.Z) - 1 {
		if !(w.Z[i] < w.Z[i+1] && w.Places[i] <= w.Places[i+1]) {
			return false
		}
	}
	return w.Low < w.High && w.slope(0) > 0 && w.slope(len(w.Z)-2) > 0
}

func (w *Warp) slope(segment int) float64 {
	return (w.Places[segment+1] - w.Places[segment]) / (w.Z[segment+1] - w.Z[segment])
}

// segmentAt is the segment that holds z, or the nearest one.
func (w *Warp) segmentAt(z float64) int {
	return max(0, min(len(w.Z)-2, sort.SearchFloat64s(w.Z, z)-1))
}

// Line returns y = shift + scale·z, if the warp is just that from low to high.
func (w *Warp) Line(low, high float64) (shift, scale float64, ok bool) {
	segment := w.segmentAt(low)
	straightBelow := low >= w.Z[segment] || w.Low == -Unbounded
	straightAbove := high <= w.Z[segment+1] || (w.High == Unbounded && segment == len(w.Z)-2)
	straightAbove = straightAbove && (low <= w.Z[segment+1] || w.High == Unbounded)
	scale = w.slope(segment)
	return w.Places[segment] - scale*w.Z[segment], scale, straightBelow && straightAbove && !w.Discrete()
}

// Curvature is how fast the log of the warp's slope grows with z, across the bulk of a standardised z.
// It is 0 where a heap leaves no slope to compare.
func (w *Warp) Curvature() float64 {
	below, above := w.slope(w.segmentAt(-1)), w.slope(w.segmentAt(1))
	if below == 0 || above == 0 {
		return 0
	}
	return math.Log(above/below) / 2
}

// Value is the target at z.
func (w *Warp) Value(z float64) float64 {
	one := [1]float64{z}
	w.Values(one[:])
	return one[0]
}

// Values replaces each z of a rising list by the target there.
func (w *Warp) Values(rising []float64) {
	segment, lastSegment := w.segmentAt(rising[0]), len(w.Z)-2
	discrete := w.Discrete()
	for i, z := range rising {
		for segment < lastSegment && z > w.Z[segment+1] {
			segment++
		}
		rising[i] = w.Places[segment] + w.slope(segment)*(z-w.Z[segment])
		if discrete || segment == 0 || segment == lastSegment {
			rising[i] = w.supported(rising[i])
		}
	}
}

// supported takes a place on the knots' straight line into the support.
func (w *Warp) supported(straight float64) float64 {
	first, last := w.Places[0], w.Places[len(w.Places)-1]
	switch {
	case w.Discrete():
		return w.nearest(straight)
	case straight < first && w.Low > -Unbounded:
		return w.Low + approach(first-w.Low, first-straight)
	case straight > last && w.High < Unbounded:
		return w.High - approach(w.High-last, straight-last)
	}
	return straight
}

// approach is what is left of the gap to a bound, where a straight line would have
// gone that far: gap²/(gap + far). It starts with the line's slope, and never reaches 0.
func approach(gap, far float64) float64 { return gap * (gap / (gap + far)) }

// Cell is the set of z at which the target has one value.
type Cell struct {
	// Z is below Low where the target is less, and above High where it is greater.
	// The two differ only for a value with a probability of its own, and may then be infinite.
	Low, High float64
	// Slope is dy/dz for a value that has a density. It is +Inf for one that cannot occur.
	Slope float64
}

// Cell returns the cell of y.
func (w *Warp) Cell(y float64) Cell {
	place := w.place(y)
	if w.Discrete() {
		return Cell{w.edge(math.Ceil(place) - 0.5), w.edge(math.Floor(place) + 0.5), math.Inf(1)}
	}
	first, last := w.Places[0], w.Places[len(w.Places)-1]
	switch {
	case y < w.Low:
		return Cell{math.Inf(-1), math.Inf(-1), math.Inf(1)}
	case y > w.High:
		return Cell{math.Inf(1), math.Inf(1), math.Inf(1)}
	case y == w.Low && y == first:
		return Cell{math.Inf(-1), w.Z[0], math.Inf(1)}
	case y == w.High && y == last:
		return Cell{w.Z[len(w.Z)-1], math.Inf(1), math.Inf(1)}
	case y < first && w.Low > -Unbounded:
		ratio := (first - w.Low) / (y - w.Low) // This inverts approach.
		return w.bent(first-(first-w.Low)*(ratio-1), ratio)
	case y > last && w.High < Unbounded:
		ratio := (w.High - last) / (w.High - y)
		return w.bent(last+(w.High-last)*(ratio-1), ratio)
	}
	if knot, found := slices.BinarySearch(w.Places, y); found && knot+1 < len(w.Places) && w.Places[knot+1] == y {
		return Cell{w.Z[knot], w.Z[knot+1], math.Inf(1)}
	}
	return w.bent(y, 1)
}

// bent is the cell at which the straight line has a place, and is ratio² times as steep as the warp.
func (w *Warp) bent(place, ratio float64) Cell {
	z, slope := w.invert(place)
	return Cell{z, z, slope / (ratio * ratio)}
}

// edge is the z that parts two values of a discrete target.
func (w *Warp) edge(place float64) float64 {
	low, high := w.limits()
	switch {
	case place < low:
		return math.Inf(-1)
	case place > high:
		return math.Inf(1)
	}
	z, _ := w.invert(place)
	return z
}

// invert finds a place on the knots' line, with straight tails.
func (w *Warp) invert(place float64) (z, slope float64) {
	segment := max(0, min(len(w.Places)-2, sort.SearchFloat64s(w.Places, place)-1))
	slope = w.slope(segment)
	return w.Z[segment] + (place-w.Places[segment])/slope, slope
}

// Around lists, in order, up to 2·count + 1 values of a discrete target around the one at z,
// and the z that parts each from the next.
func (w *Warp) Around(z float64, count int) (values, edges []float64) {
	low, high := w.limits()
	middle := w.place(w.Value(z))
	first, last := max(low, middle-float64(count)), min(high, middle+float64(count))
	values, edges = make([]float64, 0, 2*count+1), make([]float64, 0, 2*count)
	for step := range int(last-first) + 1 {
		place := first + float64(step)
		values = append(values, w.nearest(place))
		if step > 0 {
			edges = append(edges, w.edge(place-0.5))
		}
	}
	return values, edges
}
