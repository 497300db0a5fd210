package frame

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/vv/vv/vvlib/internal/parallel"
)

const (
	// startLimit bounds each coordinate of a random start, as in Stan.
	startLimit = 2
	// climbSteps limits L-BFGS. What it leaves undone, the Newton steps of a fit finish.
	climbSteps = 100
	// A climb ends once climbPatience steps have gained less than climbGain nats.
	climbGain, climbPatience = 1e-4, 10
)

// peak is where a climb ended: a mode, or else a point on the way up.
type peak struct {
	z          []float64
	logDensity float64
}

// randomStarts come in opposite pairs about a centre, so that modes which mirror each other are both found.
func randomStarts(about Frame, n int, rng *rand.Rand) [][]float64 {
	var starts [][]float64
	for len(starts) < n {
		one, other := slices.Clone(about.Centre), slices.Clone(about.Centre)
		for i, scale := range about.Scales {
			offset := scale * startLimit * (2*rng.Float64() - 1)
			one[i] += offset
			other[i] -= offset
		}
		starts = append(starts, one, other)
	}
	return starts
}

// climbAll climbs from each start, and returns the peaks from the highest down.
func (d *Density) climbAll(ctx context.Context, starts [][]float64) ([]peak, error) {
	peaks := make([]peak, len(starts))
	err := parallel.Chunks(len(starts), 1, func(i, _ int) (err error) {
		peaks[i], err = d.climb(ctx, starts[i])
		return err
	})
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.logDensity, a.logDensity) })
	return peaks, err
}

// climb runs L-BFGS from a start.
func (d *Density) climb(ctx context.Context, start []float64) (peak, error) {
	start, err := d.finiteStart(ctx, start)
	if err != nil {
		return peak{}, err
	}
	best := peak{z: start, logDensity: math.Inf(-1)}
	var failure error
	gradient := make([]float64, d.Dims) // gonum asks for it only at the point whose value it has just asked for.
	problem := optimize.Problem{
		Func: func(z []float64) float64 {
			values, gradients, err := d.WithGradient(ctx, column(z))
			failure = cmp.Or(failure, err)
			mat.Col(gradient, 0, gradients)
			if failure != nil || !isFinite(values[0]+floats.Dot(gradient, gradient)) {
				return math.Inf(1)
			}
			if values[0] > best.logDensity {
				best = peak{z: slices.Clone(z), logDensity: values[0]}
			}
			return -values[0]
		},
		Grad:   func(into, _ []float64) { floats.ScaleTo(into, -1, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, failure },
	}
	settings := &optimize.Settings{
		MajorIterations: climbSteps,
		FuncEvaluations: 3 * climbSteps,
		Converger:       &optimize.FunctionConverge{Absolute: climbGain, Iterations: climbPatience},
	}
	// A line search fails at the top, and in a funnel that has none. Either way the best point is a start for a fit.
	_, _ = optimize.Minimize(problem, start, settings, &optimize.LBFGS{})
	return best, failure
}

// finiteStart moves a start toward the origin until the density and its gradient are finite.
// In raw units, a start of modest size can overflow an exponential.
func (d *Density) finiteStart(ctx context.Context, start []float64) ([]float64, error) {
	const tries, shrinkage, steepest = 12, 0.1, 1e30
	var first error
	for range tries {
		values, gradients, err := d.WithGradient(ctx, column(start))
		if err != nil {
			return nil, err
		}
		slope := mat.Norm(gradients, 2)
		switch {
		case !isFinite(values[0]):
			first = cmp.Or(first, notFinite("the log density", values[0], start))
		case !(slope < steepest):
			first = cmp.Or(first, notFinite("the gradient of the log density", slope, start))
		default:
			return start, nil
		}
		start = floats.ScaleTo(make([]float64, d.Dims), shrinkage, start)
	}
	return nil, first
}

// sameHill says whether the density has no valley on the straight way between two points.
func (d *Density) sameHill(ctx context.Context, a, b []float64) (bool, error) {
	const depth = 0.5 // The shallowest dip, in nats, that counts as a valley.
	way := mat.NewDense(d.Dims, Block, nil)
	for i := range a {
		floats.Span(way.RawRowView(i), a[i], b[i])
	}
	heights, err := d.At(ctx, way)
	if err != nil {
		return false, err
	}
	lowerEnd := min(heights[0], heights[Block-1])
	return !floats.HasNaN(heights) && floats.Min(heights) > lowerEnd-depth, nil
}
