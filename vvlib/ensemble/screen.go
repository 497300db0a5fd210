package ensemble

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/encode"
)

// evidenceForAll is look.evidence at its highest over the targets, with the residuals of each.
func (f *fitting) evidenceForAll(weights []float64) (evidence []float64, residuals [][]float64) {
	evidence = make([]float64, len(f.task.Inputs))
	for _, z := range f.points {
		own, left := f.look.evidence(z, weights)
		residuals = append(residuals, left)
		for input := range evidence {
			evidence[input] = max(evidence[input], own[input])
		}
	}
	return evidence, residuals
}

func strongestFirst(evidence []float64) []int {
	order := xslices.Iota(0, len(evidence))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(evidence[b], evidence[a]) })
	return order
}

// screen decides which inputs the networks take, and how loudly. Each fold decides on its own
// training rows: an input chosen for fitting the held-out rows by chance would make them look easy.
func (f *fitting) screen(ctx context.Context) error {
	var residuals [][]float64
	f.evidence, residuals = f.evidenceForAll(f.look.core)
	if f.Settings.Effects {
		f.findFactors(residuals)
	}

	used := make([]bool, len(f.task.Inputs))
	for _, fold := range f.task.Folds {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		gates := f.gatesOn(f.weightsWithout(f.look.rows, fold))
		f.gates = append(f.gates, gates)
		for input, gate := range gates {
			used[input] = used[input] || gate > 0
		}
	}
	f.Factors = slices.DeleteFunc(f.Factors, func(factor factor) bool { return !used[factor.Inputs[0]] })
	for input := range used {
		if used[input] || f.readsElsewhere(input) {
			f.Used = append(f.Used, input)
		}
	}
	return nil
}

// readsElsewhere reports an input that a factor or the trends read.
func (f *fitting) readsElsewhere(input int) bool {
	if slices.ContainsFunc(f.Factors, func(factor factor) bool { return factor.Inputs[1] == input }) {
		return true
	}
	fc := f.Forecast
	isIt := func(r regressor) bool { return r.Input == input }
	return fc != nil && (fc.Time == input || fc.namesSeries(input) || slices.ContainsFunc(fc.Regressors, isIt))
}

// gatesOn gives a gate of 1 to each input that shows an effect. The others may still have a small one,
// so they share a fixed budget of variance, which grows with the rows. Where rows are plenty it covers all.
func (f *fitting) gatesOn(weights []float64) []float64 {
	const mostUsed, leastDoubtful = 256, 8
	const rowsEach = 100 // That pay for one doubtful input at full strength.
	const rowsEachKept = 10
	gates := slices.Repeat([]float64{1}, len(f.task.Inputs))
	rows := float64(len(f.task.Training))
	if !f.Settings.Screen || float64(len(gates)) <= min(mostUsed, rows/rowsEach) {
		return gates
	}

	evidence, _ := f.evidenceForAll(weights)
	shown := 0
	for _, e := range evidence {
		if e > 1 {
			shown++
		}
	}
	doubtfulGate := min(1, math.Sqrt(rows/(rowsEach*float64(len(gates)-shown))))
	kept := min(mostUsed, shown+max(leastDoubtful, int(rows)/rowsEachKept))
	for rank, input := range strongestFirst(evidence) {
		if rank >= kept {
			gates[input] = 0
		} else if rank >= shown {
			gates[input] = doubtfulGate
		}
	}
	return gates
}

// usedColumns are the encoders of the networks' inputs.
func (d *description) usedColumns(schema encode.Schema) encode.Columns {
	return encode.Pick(schema.Inputs, d.Used)
}
