package frame

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

const (
	// relativeWidth widens the start of a coordinate that is far from 0, so that rounding leaves its draws apart.
	relativeWidth = 1e-3
	// mostGrowth limits how far one step widens the Normal in any direction.
	mostGrowth = 30
	// fitSteps limits the steps of a fit, and halvings those of its line search.
	fitSteps, halvings = 60, 12
	// A fit ends when a step gains less than leastGain + leastGainPerDim·dims nats.
	leastGain, leastGainPerDim = 5e-3, 1e-3
	// pairsPerDim is how many opposite pairs of draws a fit with correlations takes for each dimension.
	pairsPerDim = 2
)

// A fit begins so narrow that its first step measures the curvature at one point, as Laplace's method does.
// It takes the first of startingWidths that is narrow enough.
var startingWidths = []float64{1e-3, 1e-6, 1e-9}

// Mode is a Normal that is a local best of the ELBO.
type Mode struct {
	Frame
	// Bound is the ELBO, on the draws that it was fitted to.
	Bound float64
	// Misfit is the standard deviation of the log weights. It is 0 for a posterior that is Normal.
	Misfit float64

	bends []float64 // See bendsOf.
}

// slopes gives a log density and its gradients at points.
type slopes func(ctx context.Context, points *mat.Dense) ([]float64, *mat.Dense, error)

// fitter fits a Normal by natural-gradient steps on the ELBO (Khan and Rue, 2023). Its draws are fixed, which
// makes the ELBO an ordinary function on which a line search can insist (Giordano, Ingram and Broderick, 2024).
type fitter struct {
	slopes     slopes
	dims       int
	correlated bool
	isAnchored bool       // The centre stays where it is.
	u          *mat.Dense // [dims, draws]
}

// newFitter draws in opposite pairs, and gives them a covariance of exactly I, or only unit variances if it fits
// no correlations. So the estimates below are exact for a Normal posterior.
func newFitter(of slopes, dims int, correlated bool, rng *rand.Rand) fitter {
	pairs := 2 * Block
	if correlated {
		pairs = max(pairs, (pairsPerDim*dims/Block+1)*Block)
	}
	half := Noise(dims, pairs, rng)
	if correlated {
		reflectors, work := make([]float64, dims), make([]float64, dims)
		lapack64.Gelqf(half.RawMatrix(), reflectors, work, len(work))
		lapack64.Orglq(half.RawMatrix(), reflectors, work, len(work))
	}
	for i := range dims {
		row := half.RawRowView(i)
		floats.Scale(math.Sqrt(float64(pairs))/floats.Norm(row, 2), row)
	}
	var opposite, u mat.Dense
	opposite.Scale(-1, half)
	u.Augment(half, &opposite)
	return fitter{slopes: of, dims: dims, correlated: correlated, u: &u}
}

// trial is a Normal, with the gradients of the log density at its draws.
type trial struct {
	Mode
	gradients *mat.Dense // In z.
}

func (f fitter) try(ctx context.Context, at Frame) (trial, error) {
	logWeights, gradients, err := f.slopes(ctx, at.Place(f.u))
	floats.Sub(logWeights, at.LogProb(f.u))
	t := trial{Mode: Mode{Frame: at}, gradients: gradients}
	t.Bound, t.Misfit = stat.Mean(logWeights, nil), Spread(logWeights)
	if !isFinite(t.Bound + mat.Sum(gradients)) {
		t.Bound = math.Inf(-1)
	}
	return t, err
}

// from fits a Normal that starts at a point. Its Bound is −Inf if the density is not finite about that point.
// It first takes that many steps with its centre held in place.
func (f fitter) from(ctx context.Context, point []float64, anchoredSteps int) (Mode, error) {
	var start trial
	for _, width := range startingWidths {
		narrow := diagonal(point, width, width*relativeWidth)
		if f.correlated {
			narrow.Factor = identity(f.dims)
		}
		var err error
		start, err = f.try(ctx, narrow)
		if err != nil {
			return Mode{}, err
		}
		if start.Misfit < math.Sqrt(float64(f.dims)) { // Where the density is flat across the draws, it is √(dims/2).
			break
		}
	}
	anchored := f
	anchored.isAnchored = true
	start, err := anchored.improve(ctx, start, anchoredSteps)
	if err != nil {
		return Mode{}, err
	}
	end, err := f.improve(ctx, start, fitSteps)
	if err != nil || !isFinite(end.Bound) {
		return end.Mode, err
	}
	end.bends = bendsOf(end.gradients)
	if f.correlated {
		end.Frame = triangular(end.Centre, end.offsets(identity(f.dims)))
	}
	return end.Mode, nil
}

// improve takes up to that many steps.
func (f fitter) improve(ctx context.Context, now trial, steps int) (trial, error) {
	if !isFinite(now.Bound) {
		return now, nil
	}
	share := 1.0
	for range steps {
		next, taken, err := f.advance(ctx, now, min(1, 2*share))
		if err != nil {
			return now, err
		}
		gain := next.Bound - now.Bound
		now, share = next, taken
		if gain < share*(leastGain+leastGainPerDim*float64(f.dims)) || floats.Max(now.Scales) > widest {
			break
		}
	}
	return now, nil
}

// advance takes a share of the Newton step, which it halves until the bound rises. If none does, it stays.
func (f fitter) advance(ctx context.Context, now trial, share float64) (trial, float64, error) {
	step, err := f.newtonStep(now.Pull(mat.DenseCopyOf(now.gradients)))
	if err != nil {
		return now, share, err
	}
	for range halvings {
		next, err := f.try(ctx, step.from(now.Frame, share))
		if err != nil || next.Bound > now.Bound {
			return next, share, err
		}
		share /= 2
	}
	return now, share, nil
}

// step is a change of a Normal, along the principal axes of the mean curvature.
type step struct {
	axes       *mat.Dense // As columns, in whitened coordinates. Nil means the coordinates themselves.
	shifts     []float64  // Of the centre, along each axis.
	logGrowths []float64  // Of the width, along each axis.
}

// principalCurvatures decomposes the mean curvature, from whitened gradients g.
// By Stein's lemma, the curvature −E ∇² log p is −E g·uᵀ.
func (f fitter) principalCurvatures(g *mat.Dense) (curvatures []float64, axes *mat.Dense, err error) {
	draws := float64(Columns(g))
	if !f.correlated {
		for i := range f.dims {
			curvatures = append(curvatures, -floats.Dot(g.RawRowView(i), f.u.RawRowView(i))/draws)
		}
		return curvatures, nil, nil
	}
	moment := product(g, f.u.T())
	var symmetric mat.Dense
	symmetric.Add(moment, moment.T())
	symmetric.Scale(-0.5/draws, &symmetric)
	var eigen mat.EigenSym
	if !isFinite(mat.Sum(&symmetric)) || !eigen.Factorize(mat.NewSymDense(f.dims, symmetric.RawMatrix().Data), true) {
		return nil, nil, errors.New("the curvature of the log density is NaN or infinite")
	}
	axes = &mat.Dense{}
	eigen.VectorsTo(axes)
	return eigen.Values(nil), axes, nil
}

// newtonStep aims at the best Normal, where the mean of the whitened gradients g is 0 and the mean curvature is I.
func (f fitter) newtonStep(g *mat.Dense) (step, error) {
	curvatures, axes, err := f.principalCurvatures(g)
	if err != nil {
		return step{}, err
	}
	means := make([]float64, f.dims)
	if !f.isAnchored {
		for i := range means {
			means[i] = stat.Mean(g.RawRowView(i), nil)
		}
	}
	if axes != nil {
		means = product(axes.T(), column(means)).RawMatrix().Data
	}
	s := step{axes: axes}
	for i, curvature := range curvatures {
		size := max(math.Abs(curvature), 1.0/(mostGrowth*mostGrowth))
		growth := 1 / math.Sqrt(size)
		if curvature < 0 { // The density is convex along this axis, so a wider Normal is always better.
			growth = max(growth, 2)
		}
		s.shifts = append(s.shifts, means[i]/size)
		s.logGrowths = append(s.logGrowths, math.Log(growth))
	}
	return s, nil
}

// from applies a share of the step to a frame.
func (s step) from(f Frame, share float64) Frame {
	dims := len(f.Centre)
	shifts := floats.ScaleTo(make([]float64, dims), share, s.shifts)
	growths := make([]float64, dims)
	for i, logGrowth := range s.logGrowths {
		growths[i] = math.Exp(share * logGrowth)
	}
	next := Frame{Scales: slices.Clone(f.Scales), LogVolume: f.LogVolume + share*floats.Sum(s.logGrowths)}
	if s.axes == nil {
		next.Centre = f.Place(column(shifts)).RawMatrix().Data
		floats.Mul(next.Scales, growths)
		return next
	}

	next.Centre = f.Place(product(s.axes, column(shifts))).RawMatrix().Data
	// The new factor is Factor·axes·diag(growths)·axesᵀ. Turning back keeps each draw near where it was.
	stretch := product(scaledColumns(s.axes, growths), s.axes.T())
	next.Factor = product(f.Factor, stretch)
	for i := range dims {
		length := floats.Norm(next.Factor.RawRowView(i), 2)
		floats.Scale(1/length, next.Factor.RawRowView(i))
		next.Scales[i] *= length
	}
	return next
}
