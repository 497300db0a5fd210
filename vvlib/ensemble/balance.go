package ensemble

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/warp"
	"github.com/vv/vv/vvlib/predictive"
)

// balance makes the predicted means add up to the target's total. A likelihood hardly notices how far out
// the rarest values lie, while the mean depends on just that. So it is the target's long tail that is stretched.
func (f *fitting) balance(p *predictor) error {
	const mostRows = 4000
	rows := f.look.rows[:min(len(f.look.rows), mostRows)]
	latents := make([][]predictive.Ensemble, len(f.Targets))
	err := p.each(f.task.Inputs.Subset(rows), func(_, i int, opinions []opinion, _ float64) {
		latents[i] = append(latents[i], f.Targets[i].Calibration.combine(opinions, f.Settings.Freedom))
	})
	for i := 0; err == nil && i < len(f.Targets); i++ {
		f.Targets[i].Warp = f.balanced(f.Targets[i].Warp, f.task.Targets[i], rows, latents[i])
	}
	return err
}

func (f *fitting) balanced(w *warp.Warp, y []float64, rows []int, latents []predictive.Ensemble) *warp.Warp {
	const tolerated = 0.3 // Standard errors of the target's average.
	const mostFactor = 4
	weights := encode.Pick(f.task.Weights, rows)
	meansUnder := func(w *warp.Warp) (means []float64) {
		for _, z := range latents {
			means = append(means, z.Through(w).Mean())
		}
		return means
	}
	means := meansUnder(w)
	predicted, spread := stat.PopMeanStdDev(means, weights)

	// Where the rows are a sample, compare with their own outcomes or with all, whichever is the surer.
	training := encode.Pick(y, f.task.Training)
	average, std := stat.PopMeanStdDev(training, encode.Pick(f.task.Weights, f.task.Training))
	noise := math.Sqrt(max(0, std*std-spread*spread))
	if noise < spread {
		average = stat.Mean(encode.Pick(y, rows), weights)
	}
	unsampled := max(0, 1/float64(len(rows))-1/float64(len(training)))
	allowed := tolerated*std/math.Sqrt(float64(len(training))) + min(noise, spread)*math.Sqrt(unsampled)
	excess := predicted - average
	excess -= max(-allowed, min(allowed, excess))

	pivot, direction := longTail(w, training)
	if excess == 0 || direction == 0 {
		return w
	}
	// The mean is linear in the factor.
	slope := stat.Mean(meansUnder(w.StretchedTail(pivot, direction, 2)), weights) - predicted
	factor := max(1.0/mostFactor, min(mostFactor, 1-excess/slope))
	if stretched := w.StretchedTail(pivot, direction, factor); slope != 0 && stretched.Valid() {
		return stretched
	}
	return w
}

// longTail returns where the longer tail of the values begins, and ±1 for its side.
// A side with a bound or a heap cannot be stretched. If neither can, the direction is 0.
func longTail(w *warp.Warp, y []float64) (pivot, direction float64) {
	const tail = 0.1
	tally, longest := warp.NewTally(y), 0.0
	for _, side := range []struct{ direction, share, bound float64 }{{-1, tail, w.Low}, {1, 1 - tail, w.High}} {
		start := tally.Quantile(side.share)
		beyond := func(value float64) bool { return side.direction*(value-start) > 0 }
		if math.Abs(side.bound) < warp.Unbounded || slices.ContainsFunc(w.Heaps, beyond) {
			continue
		}
		length := 0.0
		for _, value := range y {
			length += max(0, side.direction*(value-start))
		}
		if length > longest {
			longest, pivot, direction = length, start, side.direction
		}
	}
	return pivot, direction
}
