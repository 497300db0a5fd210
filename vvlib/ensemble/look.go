package ensemble

import (
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/additive"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/random"
)

// look is a sample of the training rows, ready for additive fits. The choices
// that come before training are made from those.
type look struct {
	rows   []int
	values encode.Values
	terms  []additive.Term // One for each input.
	// core weighs the rows for a choice that all members share. It leaves out
	// every held-out row, unless that would leave too few.
	core []float64
}

func (f *fitting) newLook() *look {
	const mostRows, mostCells, leastRows = 12_000, 10_000_000, 1000
	const leastCore = 100
	size := max(leastRows, min(mostRows, mostCells/len(f.task.Inputs)))
	l := &look{rows: f.sampleRows("look", size)}
	l.values = f.task.Inputs.Subset(l.rows)
	for input, values := range l.values {
		l.terms = append(l.terms, termOf(&f.task.Schema.Inputs[input], values))
	}
	l.core = f.weightsWithout(l.rows, f.task.Folds...)
	if countPositive(l.core) < leastCore {
		l.core = f.weightsWithout(l.rows)
	}
	return l
}

// sampleRows draws up to that many training rows.
func (f *fitting) sampleRows(purpose string, size int) []int {
	training := f.task.Training
	order := random.Stream(f.task.Seed, purpose).Perm(len(training))
	return encode.Pick(training, order[:min(size, len(order))])
}

// weightsWithout gives the weight of each of the rows, and 0 to those of the folds.
func (f *fitting) weightsWithout(rows []int, folds ...[]int) []float64 {
	heldOut := make([]bool, f.task.Len())
	for _, row := range slices.Concat(folds...) {
		heldOut[row] = true
	}
	return xslices.Map(rows, func(row int) float64 {
		if heldOut[row] {
			return 0
		}
		return f.weight(row)
	})
}

func countPositive(weights []float64) (count int) {
	for _, w := range weights {
		if w > 0 {
			count++
		}
	}
	return count
}

func termOf(c *encode.Column, values []float64) additive.Term {
	if c.Kind == encode.Category {
		levels := additive.CategoryFactor(0, len(c.Levels))
		return additive.NewEffects(levels.Levels([][]float64{values}), levels.Count)
	}
	return additive.NewCurve(xslices.Map(values, func(value float64) float64 {
		if math.IsNaN(value) {
			return value
		}
		return c.Apply(value)
	}))
}

// evidence says how plainly each input matters for z on the weighted rows: alone, beside the
// others, or for the size of what they leave. The last also finds inputs that act only together.
// Above 1, it is more than chance. It returns what the additive fit leaves of z, too.
func (l *look) evidence(z, weights []float64) (evidence, residuals []float64) {
	residuals = encode.Pick(z, l.rows)
	evidence = additive.Screen(l.terms, additive.Residuals{Values: slices.Clone(residuals), Weights: weights})
	together := additive.Fit(l.terms, additive.Residuals{Values: residuals, Weights: weights})
	sizes := xslices.Map(residuals, func(r float64) float64 { return math.Sqrt(math.Abs(r)) }) // Nearly Normal.
	forSpread := additive.Screen(l.terms, additive.Residuals{Values: sizes, Weights: weights})
	for input := range evidence {
		evidence[input] = max(evidence[input], together[input], forSpread[input])
	}
	return evidence, residuals
}
