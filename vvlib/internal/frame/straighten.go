package frame

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"
)

const (
	// leastWarpGain is what a warp must add to the bound, in nats.
	leastWarpGain = 0.02
	// A fit starts again, up to mostRestarts times, if a driver's top lies more than nearTop of its stds away.
	nearTop, mostRestarts = 4, 3
)

// Shape is a posterior in some coordinates, with a Normal at each of its modes.
type Shape struct {
	Density *Density
	Modes   Mixture
	// back lead from these coordinates to the model's, in this order.
	back []*Map
}

// AsItIs is a density in its own coordinates, with no search.
func AsItIs(d *Density) Shape { return Shape{Density: d, Modes: Mixture{{Frame: unit(d.Dims)}}} }

// Restore maps points to the model's own coordinates.
func (s Shape) Restore(ctx context.Context, points *mat.Dense) (_ *mat.Dense, err error) {
	for _, step := range s.back {
		points, err = step.Apply(ctx, points)
		if err != nil {
			return nil, err
		}
	}
	return points, nil
}

// straighten follows each driver of a funnel or a bend, and warps the coordinates along it if that raises the bound.
// It may improve the search's own modes too.
func (s *search) straighten(ctx context.Context) (Shape, error) {
	first, held, err := s.firstWarp(ctx)
	shape := s.shape()
	if err != nil {
		return shape, err
	}
	// held lists coordinates of the latest shape, from the one that drives next.
	for round := range held {
		w := first
		if round > 0 {
			w, err = shape.newWarp(ctx, held, s.rng)
			if err != nil {
				return shape, err
			}
		}
		warped, err := shape.warped(ctx, w, s.rng)
		if err != nil {
			return shape, err
		}
		if warped.Modes.bound() > shape.Modes.bound()+leastWarpGain {
			shape = warped
			for place := range held { // A warp puts the held coordinates first.
				held[place] = place
			}
		}
		held = append(held[1:], held[0])
	}
	return shape, nil
}

// firstWarp finds the drivers, and the warp along the first. Newton steps creep along a funnel, so a fit can
// end far from its mass. The walk along the driver shows where that lies, and the fit then starts again there.
func (s *search) firstWarp(ctx context.Context) (w warp, held []int, err error) {
	for restarts := 0; ; restarts++ {
		best := s.modes[0]
		if !s.Correlated || s.isHopeless() || slices.Max(best.bends) < leastBend {
			return warp{}, nil, nil
		}
		held, err = s.drivers(ctx, best, s.fitter.u)
		if err != nil || held == nil {
			return warp{}, nil, err
		}
		w, err = s.shape().newWarp(ctx, held, s.rng)
		if err != nil || w.isEmpty() || math.Abs(highest(w.knots).driver) < nearTop || restarts == mostRestarts {
			return w, held, err
		}
		if _, err := s.fit(ctx, w.top(), anchoredSteps); err != nil {
			return warp{}, nil, err
		}
		if s.modes[0].Bound == best.Bound {
			return w, held, nil
		}
		s.modes = slices.DeleteFunc(s.modes, func(m Mode) bool { return m.Bound == best.Bound }) // It was on the way.
	}
}

// warped is the shape in the coordinates of a warp. It has no modes if the warp is empty.
func (s Shape) warped(ctx context.Context, w warp, rng *rand.Rand) (Shape, error) {
	if w.isEmpty() {
		return Shape{}, nil
	}
	d := s.Density
	density, err := Compile(d.device, d.Dims, func(y *Node) *Node {
		z, logJacobian := w.apply(y)
		return Add(d.Graph(z), logJacobian)
	})
	if err != nil {
		return Shape{}, err
	}
	back, err := NewMap(d.device, d.Dims, func(y *Node) *Node {
		z, _ := w.apply(y)
		return z
	})
	if err != nil {
		return Shape{}, err
	}

	starts := [][]float64{make([]float64, d.Dims)}
	for _, other := range s.Modes[1:] { // Those that only lay along the funnel will merge.
		starts = append(starts, w.near(other.Centre))
	}
	again := newSearch(density, Effort{Correlated: true}, rng)
	for _, start := range starts {
		if _, err := again.fit(ctx, start, 0); err != nil {
			return Shape{}, err
		}
	}
	return Shape{Density: density, Modes: again.modes, back: slices.Concat([]*Map{back}, s.back)}, nil
}
