package predictive

import (
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/student"
	"github.com/vv/vv/vvlib/internal/warp"
)

// warped makes a target of a latent mixture Z: it is shift + scale·warp(Z).
type warped struct {
	warp           *warp.Warp
	shift, scale   float64
	mean, variance float64 // Of warp(Z).
}

func (t *warped) cell(y float64) warp.Cell { return t.warp.Cell((y - t.shift) / t.scale) }

// value is the target at z. Without a warp, that is z.
func (t *warped) value(z float64) float64 {
	if t == nil {
		return z
	}
	return t.shift + t.scale*t.warp.Value(z)
}

// Through returns the distribution of a target that is a warp of the mixture.
// It is how a fitted model makes its predictions.
func (e Ensemble) Through(w *warp.Warp) Ensemble {
	if shift, scale, ok := w.Line(math.Inf(-1), math.Inf(1)); ok {
		return e.affine(shift, scale)
	}
	latent := students(e.Components)
	t := &warped{warp: w, scale: 1}
	t.mean, t.variance = latent.momentsThrough(w)
	// The model's share of the variance is taken to be the same on both scales.
	modelVariance := t.variance * min(1, e.ModelVariance/latent.variance())
	return Ensemble{Components: e.Components, ModelVariance: modelVariance, target: t}
}

// moments sums powers of the distance from a centre, which keeps their digits.
type moments struct{ centre, first, second float64 }

func (m *moments) add(y, weight float64) {
	m.first += weight * (y - m.centre)
	m.second += weight * (y - m.centre) * (y - m.centre)
}

// momentsThrough integrates the warp against each component.
func (m students) momentsThrough(w *warp.Warp) (mean, variance float64) {
	middle := m.mean()
	sum := moments{centre: w.Value(middle)}

	// Quadrature is coarse on the steps of a discrete target. So the values near the middle are
	// summed exactly, as if the target stopped there, and quadrature adds only what lies beyond.
	low, high := sum.centre, sum.centre
	const fine = 0.05 // Stds of z. Steps that are narrower than this are as good as a slope.
	if cell := w.Cell(sum.centre); w.Discrete() && cell.High-cell.Low > fine*math.Sqrt(m.variance()) {
		const nearValues = 6
		values, edges := w.Around(middle, nearValues)
		low, high = values[0], values[len(values)-1]
		below := 0.0
		for i, edge := range edges {
			upTo := m.cdf(edge)
			sum.add(values[i], upTo-below)
			below = upTo
		}
		sum.add(high, 1-below)
	}

	var buffer [student.MostNodes]float64
	for _, c := range m {
		const reach = 30 // Scales. A component this far from any bend is as good as unbent.
		if shift, scale, ok := w.Line(c.Loc-reach*c.Scale, c.Loc+reach*c.Scale); ok {
			sum.add(shift+scale*c.Loc, c.Weight)
			sum.second += c.Weight * scale * scale * c.Variance()
			continue
		}
		rule := student.RuleFor(c.Nu)
		values := buffer[:len(rule.Nodes)]
		for i, node := range rule.Nodes {
			values[i] = c.Loc + c.Scale*node
		}
		w.Values(values)
		var own moments
		for i, y := range values {
			distance, counted := y-sum.centre, 0.0
			if low < high {
				counted = max(low, min(high, y)) - sum.centre
			}
			own.first += rule.Weights[i] * (distance - counted)
			own.second += rule.Weights[i] * (distance*distance - counted*counted)
		}
		sum.first += c.Weight * own.first
		sum.second += c.Weight * own.second
	}
	return sum.centre + sum.first, max(0, sum.second-sum.first*sum.first)
}

// warpedCRPS sums over a grid of the target's own values. Between neighbouring values of
// a discrete target the CDF is level, so there the sum is exact.
func (e Ensemble) warpedCRPS(y float64) float64 {
	// The grid is z = median + width·sinh s, for even s within ±reach.
	const points, reach = 160, 7.0
	latent := students(e.Components)
	median := latent.quantile(0.5)
	width := (latent.quantile(0.75) - latent.quantile(0.25)) / 2
	grid := make([]float64, 0, points+2)
	for i := range points + 1 {
		s := reach * (2*float64(i)/points - 1)
		grid = append(grid, e.target.value(median+width*math.Sinh(s)))
	}
	place, _ := slices.BinarySearch(grid, y)
	grid = slices.Compact(slices.Insert(grid, place, y))

	sum := 0.0
	for i, right := range grid[1:] {
		left := grid[i]
		gap := e.CDF(left + (right-left)/2)
		if left >= y {
			gap = 1 - gap
		}
		sum += gap * gap * (right - left)
	}
	return sum
}
