package frame

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// A walk along the driver ends walkDepth nats below the top, or after mostKnots.
	walkDepth, mostKnots = 10, 60
	// leastKnots is the fewest that make a warp.
	leastKnots = 3
	// Strides are in standard deviations of the driver. A walk that needs less than leastStride has lost its way.
	firstStride, leastStride = 0.75, 1e-3
	// A stride grows while a straight line from the last two knots misses the next by less than smallMiss nats,
	// and shrinks where it misses by more than largeMiss. Between knots, the miss is some 60 times smaller.
	smallMiss, largeMiss = 1, 4
	// knotSteps limits the steps of the fit at a knot, which starts close.
	knotSteps = 8
)

// newWarp follows the posterior along the coordinate held[0], away from the best mode in both directions.
// As in INLA (Rue, Martino and Chopin, 2009), it fits a Normal to the other coordinates at each value.
// The warp is empty if that coordinate hardly bends, or if the walk finds no way.
func (s Shape) newWarp(ctx context.Context, held []int, rng *rand.Rand) (warp, error) {
	d, mode := s.Density, s.Modes[0]
	if mode.bends[held[0]] < leastBend/2 {
		return warp{}, nil
	}
	w := warp{frame: mode.holding(held), held: len(held)}
	rest := d.Dims - w.held
	if err := w.align(ctx, d, newFitter(nil, rest, true, rng)); err != nil {
		return w, err
	}
	f := newFitter(nil, rest, false, rng)
	fitAt := func(driver float64, guess Frame) (k knot, miss float64, err error) {
		f.slopes = w.given(d, driver)
		start, err := f.try(ctx, guess)
		if err != nil {
			return k, 0, err
		}
		fitted, err := f.improve(ctx, start, knotSteps)
		return knot{driver, fitted.Mode}, fitted.Bound - start.Bound, err
	}
	middle, _, err := fitAt(0, unit(rest))
	if err != nil {
		return w, err
	}
	w.knots = []knot{middle}

	for _, stride := range []float64{firstStride, -firstStride} {
		last := middle
		guess := middle.Frame
		for range mostKnots {
			next, miss, err := fitAt(last.driver+stride, guess)
			if err != nil {
				return w, err
			}
			if !isFinite(next.Bound) {
				break
			}
			w.knots = append(w.knots, next)
			if next.Bound < highest(w.knots).Bound-walkDepth || math.Abs(stride) < leastStride {
				break
			}
			growth := strideGrowth(last, next, miss)
			stride *= growth
			guess, last = beyond(last, next, growth), next
		}
	}
	slices.SortFunc(w.knots, func(a, b knot) int { return cmp.Compare(a.driver, b.driver) })
	if len(w.knots) >= leastKnots {
		w.quantiles, err = quantilesOf(w.knots)
	}
	return w, err
}

func highest(knots []knot) knot {
	return slices.MaxFunc(knots, func(a, b knot) int { return cmp.Compare(a.Bound, b.Bound) })
}

// strideGrowth sets the next stride against the last. No scale should change by much more than a factor of e in one.
func strideGrowth(from, to knot, miss float64) float64 {
	change := floats.Distance(from.logScales(), to.logScales(), math.Inf(1))
	switch {
	case miss > largeMiss:
		return 0.5
	case miss < smallMiss && change < 0.7:
		return 1.5
	}
	return 1
}

// beyond goes on in a straight line from two knots, by a multiple of the way between them.
func beyond(from, to knot, multiple float64) Frame {
	f := Frame{LogVolume: to.LogVolume + multiple*(to.LogVolume-from.LogVolume)}
	for i, centre := range to.Centre {
		f.Centre = append(f.Centre, centre+multiple*(centre-from.Centre[i]))
		f.Scales = append(f.Scales, to.Scales[i]*math.Pow(to.Scales[i]/from.Scales[i], multiple))
	}
	return f
}

// holding is a frame whose first coordinates are the held ones, standardised.
// The rest whiten the other coordinates, as they are distributed given those.
func (f Frame) holding(held []int) Frame {
	dims := len(f.Centre)
	order := slices.Clone(held)
	for i := range dims {
		if !slices.Contains(held, i) {
			order = append(order, i)
		}
	}
	reordered := mat.NewDense(dims, dims, nil)
	for place, i := range order {
		reordered.SetRow(place, f.Factor.RawRowView(i))
	}
	lower := triangular(f.Centre, reordered).Factor

	result := Frame{Centre: f.Centre, Scales: f.Scales, Factor: mat.NewDense(dims, dims, nil)}
	for place, i := range order {
		row := result.Factor.RawRowView(i)
		if place < len(held) {
			row[place] = 1
		} else {
			copy(row[len(held):], lower.RawRowView(place)[len(held):])
		}
		result.LogVolume += math.Log(f.Scales[i] * row[place])
	}
	return result
}

// align turns x to the axes on which its curvatures at two values of the driver are both diagonal.
// Where the driver scales one term of a Normal model, x then has no correlations at any value of the driver.
//
// It uses curvatures at one point, which have no noise. An error of 1% would hold only while scales change 100-fold.
func (w *warp) align(ctx context.Context, d *Density, f fitter) error {
	const narrow, flattest = 0.01, 0.01
	points := diagonal(make([]float64, f.dims), narrow, 0).Place(f.u)
	// principal decomposes the curvature above the centre plus sign times that below it, halved.
	principal := func(sign float64) ([]float64, *mat.Dense, error) {
		_, above, err := w.given(d, 1)(ctx, points)
		if err != nil {
			return nil, nil, err
		}
		_, below, err := w.given(d, -1)(ctx, points)
		if err != nil {
			return nil, nil, err
		}
		below.Scale(sign, below)
		above.Add(above, below)
		above.Scale(0.5/narrow, above)
		return f.principalCurvatures(above)
	}
	block := Span(w.frame.Factor, w.held, d.Dims)

	// First whiten the mean of the two, which any rotation then keeps diagonal.
	curvatures, axes, err := principal(1)
	if err != nil {
		return err
	}
	stds := make([]float64, f.dims)
	for j, curvature := range curvatures {
		stds[j] = 1 / math.Sqrt(max(math.Abs(curvature), flattest))
		w.frame.LogVolume += math.Log(stds[j])
	}
	block.Copy(product(block, scaledColumns(axes, stds)))

	_, axes, err = principal(-1)
	if err != nil {
		return err
	}
	block.Copy(product(block, axes))
	return nil
}
