package warp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// StretchedTail returns the warp with the target's distance from a pivot multiplied by factor,
// on the side that a direction of ±1 names. That side must have no bound and no heap.
func (w *Warp) StretchedTail(pivot, direction, factor float64) *Warp {
	stretched := &Warp{Support: w.Support, Z: slices.Clone(w.Z), Places: slices.Clone(w.Places)}
	if knot, found := slices.BinarySearch(w.Places, pivot); !found {
		z, _ := w.invert(pivot)
		stretched.Z = slices.Insert(stretched.Z, knot, z)
		stretched.Places = slices.Insert(stretched.Places, knot, pivot)
	}
	for i, place := range stretched.Places {
		if direction*(place-pivot) > 0 {
			stretched.Places[i] = pivot + factor*(place-pivot)
		}
	}
	return stretched
}

// WithTail returns the warp with new knots on the side that a direction of ±1 names. They are listed outward.
// The warp stays as it is up to the first of them, and those that would not lead farther out are passed over.
func (w *Warp) WithTail(zs, places []float64, direction float64) *Warp {
	if direction < 0 {
		return w.mirrored().WithTail(negated(zs), negated(places), 1).mirrored()
	}
	join := max(zs[0], w.Z[0]) // Below the first knot there may be a heap.
	kept, _ := slices.BinarySearch(w.Z, join)
	segment := w.segmentAt(join)
	joined := &Warp{Support: w.Support}
	joined.Z = append(slices.Clone(w.Z[:kept]), join)
	joined.Places = append(slices.Clone(w.Places[:kept]), w.Places[segment]+w.slope(segment)*(join-w.Z[segment]))
	for i, z := range zs {
		if last := len(joined.Z) - 1; z > joined.Z[last] && places[i] > joined.Places[last] {
			joined.Z, joined.Places = append(joined.Z, z), append(joined.Places, places[i])
		}
	}
	return joined
}

// mirrored turns the knots about the origin. It leaves the support as it is.
func (w *Warp) mirrored() *Warp {
	mirror := &Warp{Support: w.Support, Z: negated(w.Z), Places: negated(w.Places)}
	slices.Reverse(mirror.Z)
	slices.Reverse(mirror.Places)
	return mirror
}

func negated(values []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(values)), -1, values)
}
