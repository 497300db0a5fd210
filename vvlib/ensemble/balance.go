package ensemble

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/warp"
	"github.com/vv/vv/vvlib/predictive"
)

// A likelihood hardly notices how far out the rarest values lie, while the mean and the variance depend on
// just that. So the long tail of each warp is corrected, until the predictions for the training rows have
// the mean and about the variance of their outcomes. The other quantiles stay as they are.

// balancing is one target's predictions for a sample of the training rows.
type balancing struct {
	latents []predictive.Ensemble
	weights []float64
	// outcomes are what the predictions must match, and average is their weighted mean.
	outcomes          []float64
	average, variance float64
	allowed           float64 // The error of the mean that is left alone.
}

func (f *fitting) balance(p *predictor) error {
	const mostRows = 3000
	rows := f.look.rows[:min(len(f.look.rows), mostRows)]
	latents := make([][]predictive.Ensemble, len(f.Targets))
	err := p.each(f.task.Inputs.Subset(rows), func(v view) { latents[v.target] = append(latents[v.target], p.latent(v)) })
	if err != nil {
		return err
	}
	for i := range f.Targets {
		t := &f.Targets[i]
		b := balancing{latents: latents[i], weights: encode.Pick(f.task.Weights, rows)}
		predicted := b.momentsUnder(t.Warp)
		f.aim(&b, f.task.Targets[i], rows, predicted)
		const tolerated = 0.25 // The log of the ratio of the variances.
		if math.Abs(math.Log((predicted.between+predicted.within)/b.variance)) > tolerated {
			t.Warp = b.withObservedTail(t.Warp)
			predicted = b.momentsUnder(t.Warp)
		}
		t.Warp = b.withRightMean(t.Warp, predicted.mean)
	}
	return nil
}

// moments are those of all rows' predictions together. Their variance lies between the rows' means, and within them.
type moments struct{ mean, between, within float64 }

func (b *balancing) momentsUnder(w *warp.Warp) (m moments) {
	means, variances := make([]float64, len(b.latents)), make([]float64, len(b.latents))
	for i, z := range b.latents {
		y := z.Through(w)
		means[i], variances[i] = y.Mean(), y.Variance()
	}
	m.mean, m.between = stat.PopMeanVariance(means, b.weights)
	m.within = stat.Mean(variances, b.weights)
	return m
}

// aim chooses the outcomes to match: the sample's own, or all of them if noise makes those the surer guide.
func (f *fitting) aim(b *balancing, y []float64, rows []int, predicted moments) {
	const tolerated = 0.3 // Standard errors of the target's average.
	b.outcomes = encode.Pick(y, f.task.Training)
	b.average, b.variance = stat.PopMeanVariance(b.outcomes, encode.Pick(f.task.Weights, f.task.Training))
	all, noise := float64(len(b.outcomes)), max(0, b.variance-predicted.between)
	unsampled := max(0, 1/float64(len(rows))-1/all)
	b.allowed = tolerated*math.Sqrt(b.variance/all) + math.Sqrt(min(noise, predicted.between)*unsampled)
	if noise < predicted.between {
		b.outcomes = encode.Pick(y, rows)
		b.average, b.variance = stat.PopMeanVariance(b.outcomes, b.weights)
	}
}

// withObservedTail replaces the long tail by the outcomes' own. Each new knot puts a quantile of
// the outcomes at the same quantile of all rows' z together.
func (b *balancing) withObservedTail(w *warp.Warp) *warp.Warp {
	const tail, thinning, mostRows = 0.1, 0.6, 1000
	tally := warp.NewTally(b.outcomes)
	_, direction := b.longTail(w, tally, tail)
	if direction == 0 {
		return w
	}
	var pooled predictive.Ensemble
	latents := b.latents[:min(len(b.latents), mostRows)]
	for _, z := range latents {
		for _, c := range z.Components {
			c.Weight /= float64(len(latents))
			pooled.Components = append(pooled.Components, c)
		}
	}
	var zs, places []float64
	for beyond, half := tail, 0.5/float64(len(b.outcomes)); beyond > thinning*half; beyond *= thinning {
		share := 0.5 + direction*(0.5-max(beyond, half))
		zs, places = append(zs, pooled.Quantile(share)), append(places, tally.Quantile(share))
	}
	// Beyond the farthest outcome the warp levels off, or the Student-ts' tails would again rule the variance.
	const overshoot = 0.25 // Of the tail's length, as z goes as far again.
	last := len(zs) - 1
	zs, places = append(zs, 2*zs[last]-zs[0]), append(places, places[last]+overshoot*(places[last]-places[0]))
	if replaced := w.WithTail(zs, places, direction); replaced.Valid() {
		return replaced
	}
	return w
}

// withRightMean stretches the long tail. The farther out that begins, the fewer quantiles it moves.
func (b *balancing) withRightMean(w *warp.Warp, mean float64) *warp.Warp {
	const leastFactor, mostFactor = 0.4, 2.5
	excess := mean - b.average
	excess -= max(-b.allowed, min(b.allowed, excess))
	if excess == 0 {
		return w
	}
	tally, best := warp.NewTally(b.outcomes), w
	for _, tail := range []float64{0.003, 0.02, 0.1} {
		pivot, direction := b.longTail(w, tally, tail)
		if direction == 0 {
			continue
		}
		slope := b.momentsUnder(w.StretchedTail(pivot, direction, 2)).mean - mean // The mean is linear in the factor.
		needed := 1 - excess/slope
		factor := max(leastFactor, min(mostFactor, needed))
		if stretched := w.StretchedTail(pivot, direction, factor); stretched.Valid() {
			best = stretched
		}
		if factor == needed {
			break
		}
	}
	return best
}

// longTail returns where the longer of the two tails with that share of the outcomes begins, and ±1 for its side.
// A side with a bound or a heap cannot be changed. If neither can, the direction is 0.
func (b *balancing) longTail(w *warp.Warp, tally warp.Tally, tail float64) (pivot, direction float64) {
	longest := 0.0
	for _, side := range []struct{ direction, share, bound float64 }{{-1, tail, w.Low}, {1, 1 - tail, w.High}} {
		start := tally.Quantile(side.share)
		beyond := func(value float64) bool { return side.direction*(value-start) > 0 }
		if math.Abs(side.bound) < warp.Unbounded || slices.ContainsFunc(w.Heaps, beyond) {
			continue
		}
		length := 0.0
		for _, value := range b.outcomes {
			length += max(0, side.direction*(value-start))
		}
		if length > longest {
			longest, pivot, direction = length, start, side.direction
		}
	}
	return pivot, direction
}
