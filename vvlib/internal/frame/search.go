package frame

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A search climbs from firstStarts points. A thorough one adds moreStarts if they end on different hills.
	firstStarts, moreStarts = 8, 32
	// A search that is not thorough ends if its best Normal has more than hopelessMisfit, as for a neural network.
	hopelessMisfit = 3
	// The most Normals that a brief and a thorough search fit, and the most in a row that may bring nothing new.
	briefFits, thoroughFits, vainFits = 3, 24, 2
	// negligible is how many nats of the bound a mode may lie below the best: it then holds 0.1% as much.
	negligible = 7
	// goodMisfit is the Misfit up to which a Normal shows that its peak was a good place to start.
	goodMisfit = 1
	// A fit that starts off a peak widens for anchoredSteps before it moves. A narrow one would slide down a funnel.
	anchoredSteps = 4
	// A posterior is taken as improper where a standard deviation passes widest, or where the other
	// coordinates leave one less than leastFreedom of its own.
	widest, leastFreedom = 1e30, 1e-9
)

// Unbounded is the error of a posterior that does not hold one of its coordinates in place.
type Unbounded struct{ Coordinate int }

func (u Unbounded) Error() string {
	return fmt.Sprintf("the posterior does not bound z[%d]", u.Coordinate)
}

// farScales widen one more pair of starts each, for a thorough search to find modes far from the origin.
var farScales = []float64{10, 100}

// Effort says how hard a search tries.
type Effort struct {
	// Thorough climbs from more starts, and fits more of the modes that it finds.
	Thorough bool
	// Correlated fits correlations and straightens funnels, at a cost of dims³ for each step.
	Correlated bool
}

// search is the state of Search.
type search struct {
	*Density
	Effort
	rng      *rand.Rand
	fitter   fitter
	modes    Mixture     // From the best down.
	visited  [][]float64 // Points on the hills that have been fitted.
	fitsLeft int
}

func newSearch(d *Density, effort Effort, rng *rand.Rand) *search {
	f := newFitter(d.WithGradient, d.Dims, effort.Correlated, rng)
	s := &search{Density: d, Effort: effort, rng: rng, fitter: f, fitsLeft: briefFits}
	if effort.Thorough {
		s.fitsLeft = thoroughFits
	}
	return s
}

func (s *search) isHopeless() bool {
	return !s.Thorough && len(s.modes) > 0 && s.modes[0].Misfit > hopelessMisfit
}

func (s *search) shape() Shape { return Shape{Density: s.Density, Modes: s.modes} }

// Search climbs from several starts and fits a Normal on each hill that it finds. It returns the posterior in
// the density's own coordinates, and with any funnel straightened.
func Search(ctx context.Context, d *Density, effort Effort, rng *rand.Rand) (linear, straight Shape, err error) {
	s := newSearch(d, effort, rng)
	if err := s.findModes(ctx); err != nil {
		return Shape{}, Shape{}, err
	}
	if s.isHopeless() && s.modes[0].isOfUnitScale() {
		return AsItIs(d), AsItIs(d), nil // A Normal that fits so badly would only slow a family down.
	}
	straight, err = s.straighten(ctx)
	return s.shape(), straight, err
}

func (s *search) findModes(ctx context.Context) error {
	hills, err := s.explore(ctx, randomStarts(unit(s.Dims), firstStarts, s.rng))
	if err != nil {
		return err
	}
	if len(s.modes) == 0 {
		return errors.New("the log density is NaN or infinite close to its highest points; it must be finite everywhere")
	}
	if err := s.modes[0].bounded(); err != nil || !s.Thorough {
		return err
	}

	var far [][]float64
	for _, scale := range farScales {
		far = append(far, randomStarts(diagonal(make([]float64, s.Dims), scale, 0), 2, s.rng)...)
	}
	if _, err := s.explore(ctx, far); err != nil {
		return err
	}
	if hills > 1 || len(s.modes) > 1 {
		// Half of the new starts reach from the best mode halfway to the origin, to suit raw units.
		wide := diagonal(s.modes[0].Centre, 1, 0.5/startLimit)
		starts := slices.Concat(randomStarts(unit(s.Dims), moreStarts/2, s.rng), randomStarts(wide, moreStarts/2, s.rng))
		if _, err := s.explore(ctx, starts); err != nil {
			return err
		}
	}
	return s.modes[0].bounded()
}

// explore fits the hills that the starts lead to, and counts the climbs that ended away from a known one.
func (s *search) explore(ctx context.Context, starts [][]float64) (hills int, err error) {
	peaks, err := s.climbAll(ctx, starts)
	if err != nil {
		return 0, err
	}
	vain := 0
	for _, peak := range peaks {
		known, err := s.knows(ctx, peak.z)
		if err != nil {
			return 0, err
		}
		if known {
			continue
		}
		hills++
		if s.fitsLeft <= 0 || vain >= vainFits || s.isTooLow(peak) || s.isHopeless() {
			continue
		}
		isFirst := len(s.visited) == 0
		isNew, err := s.fit(ctx, peak.z, 0)
		isGood := isNew && s.modes[0].isNearlyNormal()
		if err == nil && isFirst && !isGood {
			// The top of a funnel is far from its mass. A fit from the origin may end nearer.
			_, err = s.fit(ctx, make([]float64, s.Dims), anchoredSteps)
		}
		if err != nil {
			return 0, err
		}
		vain++
		if isNew {
			vain = 0
		}
	}
	return hills, nil
}

// knows says whether a point is on a hill that has been fitted.
func (s *search) knows(ctx context.Context, point []float64) (bool, error) {
	for _, other := range s.visited {
		same, err := s.sameHill(ctx, point, other)
		if same || err != nil {
			return same, err
		}
	}
	return false, nil
}

// isTooLow says that a peak could not matter, even on a hill that is e times as wide as the best in every direction.
func (s *search) isTooLow(p peak) bool {
	if len(s.modes) == 0 {
		return false
	}
	best, dims := s.modes[0], float64(s.Dims)
	logVolume := best.LogVolume + dims*math.Log(2*math.Pi)/2 + dims
	return p.logDensity+logVolume < best.Bound-negligible
}

// fit adds the Normal that a point leads to, and says whether it is a new mode that matters.
func (s *search) fit(ctx context.Context, point []float64, anchoredSteps int) (isNew bool, err error) {
	s.fitsLeft--
	s.visited = append(s.visited, point)
	mode, err := s.fitter.from(ctx, point, anchoredSteps)
	if err != nil || math.IsInf(mode.Bound, -1) {
		return false, err
	}
	twin := slices.IndexFunc(s.modes, mode.overlaps)
	switch {
	case twin < 0:
		isNew = len(s.modes) == 0 || mode.Bound >= s.modes[0].Bound-negligible
		s.modes = append(s.modes, mode)
	case mode.Bound > s.modes[twin].Bound:
		s.modes[twin] = mode
	}
	slices.SortStableFunc(s.modes, func(a, b Mode) int { return cmp.Compare(b.Bound, a.Bound) })
	least := s.modes[0].Bound - negligible
	s.modes = slices.DeleteFunc(s.modes, func(m Mode) bool { return m.Bound < least })
	return isNew, nil
}

func (m Mode) isNearlyNormal() bool { return m.Misfit < goodMisfit && slices.Max(m.bends) < leastBend }

// isOfUnitScale says that Adam, from the origin, can reach and resolve the mode in the density's own coordinates.
func (m Mode) isOfUnitScale() bool {
	const largest, smallest = 10, 1e-3
	size := max(floats.Norm(m.Centre, math.Inf(1)), floats.Max(m.Scales))
	return size < largest && floats.Min(m.Scales) > smallest
}

// overlaps says whether either centre lies well within the other Normal.
func (m Mode) overlaps(other Mode) bool {
	const near = 2
	return min(m.distance(other.Centre), other.distance(m.Centre)) < near
}

func (m Mode) bounded() error {
	for i, scale := range m.Scales {
		if scale > widest {
			return Unbounded{i}
		}
	}
	for i := range m.Scales {
		if m.Factor != nil && m.Factor.At(i, i) < leastFreedom {
			return Unbounded{i}
		}
	}
	return nil
}
