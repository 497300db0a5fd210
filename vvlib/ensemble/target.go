package ensemble

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/additive"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/search"
	"github.com/vv/vv/vvlib/internal/warp"
)

// heapDepth is how far inside a heap at a bound its rows stand, wherever one z must stand for them.
const heapDepth = 0.5

// findSupports finds where each target lives, or checks the user's word for it against every row.
func (f *fitting) findSupports(kinds []string) error {
	targets := f.task.Schema.Targets
	if len(kinds) <= 1 {
		kinds = slices.Repeat(append(slices.Clone(kinds), "")[:1], len(targets))
	}
	if len(kinds) != len(targets) {
		return fmt.Errorf("%d kinds are given for %d targets; give one for each, or one for all", len(kinds), len(targets))
	}
	for i, y := range f.task.Targets {
		support, err := warp.NewTally(y).Support(kinds[i])
		if err != nil {
			return fmt.Errorf("%s, column %q: %w", f.task.Source, targets[i].Name, err)
		}
		if row := slices.IndexFunc(y, func(value float64) bool { return !support.Contains(value) }); row >= 0 {
			return fmt.Errorf("%s, column %q: %g cannot be, since the target's kind is %q",
				f.task.Place(row), targets[i].Name, y[row], kinds[i])
		}
		f.supports = append(f.supports, support)
	}
	return nil
}

// chooseWarps gives each target the warp under which an additive fit is likeliest.
// A curved one must beat the simplest by a margin, since the networks can make up for a mild curve.
func (f *fitting) chooseWarps(ctx context.Context) error {
	const margin = 0.03 // Nats a row.
	f.look = f.newLook()
	rows := float64(countPositive(f.look.core))
	for i, y := range f.task.Targets {
		candidates := warp.NewTally(y).Candidates(f.supports[i], f.task.Schema.Time != "")
		if len(candidates) == 0 {
			name := f.task.Schema.Targets[i].Name
			return fmt.Errorf("%s, column %q: the values are too large to standardise", f.task.Source, name)
		}
		if !f.Settings.Warp {
			candidates = candidates[:1]
		}
		best, bestScore := candidates[0], math.Inf(-1)
		for rank, c := range candidates {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			score := f.look.likelihood(c.Warp, encode.Pick(y, f.look.rows)) - float64(c.Parameters)/rows
			if rank == 0 {
				score += margin
			}
			if score > bestScore {
				best, bestScore = c, score
			}
		}
		f.Targets = append(f.Targets, target{Warp: best.Warp})
		f.points = append(f.points, xslices.Map(y, func(value float64) float64 { return best.Cell(value).Point(heapDepth) }))
	}
	return nil
}

// likelihood is the mean log likelihood of y under a warp, where z is an additive fit plus logistic noise.
func (l *look) likelihood(w *warp.Warp, y []float64) float64 {
	const mostScored = 2000
	cells := xslices.Map(y, w.Cell)
	points := xslices.Map(cells, func(c warp.Cell) float64 { return c.Point(heapDepth) })
	residuals := additive.Residuals{Values: slices.Clone(points), Weights: l.core}
	additive.Fit(l.terms, residuals)
	_, variance := residuals.Moments()
	logisticStd := math.Pi / math.Sqrt(3)
	usualScale := math.Sqrt(variance)/logisticStd + math.SmallestNonzeroFloat32

	// A heap flattens the fit, so its level, its slope and the noise are fitted again to the cells.
	loss := func(p []float64) float64 {
		shift, gain, scale := usualScale*p[0], 1+usualScale*p[1], usualScale*math.Exp(p[2])
		var sum, total float64
		for i, c := range cells[:min(len(cells), mostScored)] {
			centre := shift + gain*(points[i]-residuals.Values[i])
			sum += l.core[i] * logisticLogProb(c, centre, scale)
			total += l.core[i]
		}
		return -sum / total
	}
	const step, evaluations = 0.5, 40
	return -loss(search.Minimum(loss, make([]float64, 3), step, evaluations))
}

// logisticLogProb is the log probability or density of a cell.
func logisticLogProb(c warp.Cell, centre, scale float64) float64 {
	logSigmoid := func(x float64) float64 { return min(x, 0) - math.Log1p(math.Exp(-math.Abs(x))) }
	low, high := (c.Low-centre)/scale, (c.High-centre)/scale
	both := logSigmoid(high) + logSigmoid(-low)
	if c.Low < c.High {
		return both + math.Log(-math.Expm1(low-high))
	}
	return both - math.Log(scale*c.Slope)
}
