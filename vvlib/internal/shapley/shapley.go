// Package shapley shares a function's value out among its inputs.
//
// A walk starts at a background row, and changes one input at a time to the value that it has in
// the row to explain. Each input is credited with the change of the function at its step. The average
// over background rows and orders is the input's Shapley value (Štrumbelj and Kononenko, 2014).
//
// Every walk ends at the row, so the contributions add up exactly, however few walks there are.
// Each order is also walked backward, which is exact for terms of one or two inputs.
package shapley

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/internal/random"
)

// Func evaluates points, [input][point], to outputs, [point][output]. It must not keep the points.
type Func func(points [][]float64) ([][]float64, error)

// batchPoints is how many points of the walks are evaluated at once.
const batchPoints = 256

// Explainer explains rows against one background. It is safe for concurrent use if its Func is.
type Explainer struct {
	// Base is the average of each output over the background.
	Base []float64

	f     Func
	walks []walk
}

type walk struct {
	start   []float64 // [input]
	outputs []float64 // At the start.
	order   []int     // Of the inputs.
}

// New evaluates f on the background, [row][input]. All rows are explained by the same
// walks, so a row's explanation does not depend on its company.
func New(f Func, background [][]float64) (*Explainer, error) {
	outputs, err := f(batchOf(background))
	if err != nil {
		return nil, err
	}
	e := &Explainer{f: f, Base: make([]float64, len(outputs[0]))}
	rng := random.Stream(0, "walks")
	for i, row := range background {
		floats.AddScaled(e.Base, 1/float64(len(background)), outputs[i])
		forward := rng.Perm(len(row))
		backward := slices.Clone(forward)
		slices.Reverse(backward)
		e.walks = append(e.walks, walk{row, outputs[i], forward}, walk{row, outputs[i], backward})
	}
	return e, nil
}

// Explain returns a row's outputs, and contributions, [output][input], that add up to them less Base.
func (e *Explainer) Explain(row []float64) (outputs []float64, contributions [][]float64, err error) {
	l := newLedger(e.f, len(row), len(e.Base))
	l.points.add(row) // It shares a batch with the first stops.
	point := make([]float64, len(row))
	var begun []walk
	for _, w := range e.walks {
		w.order = slices.DeleteFunc(slices.Clone(w.order), func(i int) bool { return same(w.start[i], row[i]) })
		if len(w.order) == 0 {
			continue
		}
		begun = append(begun, w)
		copy(point, w.start)
		for step, input := range w.order[:len(w.order)-1] { // The last step ends at the row, which counts as 0.
			point[input] = row[input]
			if err := l.visit(point, stop{after: input, before: w.order[step+1]}); err != nil {
				return nil, nil, err
			}
		}
	}
	if err := l.settle(); err != nil {
		return nil, nil, err
	}
	for _, w := range begun {
		l.credit(w.order[0], -1, w.outputs)
	}
	for _, totals := range l.totals {
		floats.Scale(1/float64(len(e.walks)), totals)
	}
	return l.origin, l.totals, nil
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// batch holds points as a Func takes them, [input][point].
type batch [][]float64

func newBatch(inputs int) batch {
	b := make(batch, inputs)
	for i := range b {
		b[i] = make([]float64, 0, batchPoints)
	}
	return b
}

func batchOf(rows [][]float64) batch {
	b := newBatch(len(rows[0]))
	for _, row := range rows {
		b.add(row)
	}
	return b
}

func (b batch) size() int { return len(b[0]) }

func (b batch) add(point []float64) {
	for i, value := range point {
		b[i] = append(b[i], value)
	}
}

// stop is a point of a walk, after the step of one input and before that of another.
// The function's value there counts for the first, and against the second.
type stop struct{ after, before int }

// ledger sums the steps of each input. It evaluates points a batch at a time: first the row, and then stops.
type ledger struct {
	f      Func
	origin []float64   // The outputs at the row. Values are measured from them, which keeps their digits.
	totals [][]float64 // [output][input]
	points batch
	stops  []stop
}

func newLedger(f Func, inputs, outputs int) *ledger {
	l := &ledger{f: f, points: newBatch(inputs), totals: make([][]float64, outputs)}
	for output := range l.totals {
		l.totals[output] = make([]float64, inputs)
	}
	return l
}

func (l *ledger) credit(input int, sign float64, outputs []float64) {
	for output, value := range outputs {
		l.totals[output][input] += sign * (value - l.origin[output])
	}
}

func (l *ledger) visit(point []float64, s stop) error {
	l.points.add(point)
	l.stops = append(l.stops, s)
	if l.points.size() < batchPoints {
		return nil
	}
	return l.settle()
}

func (l *ledger) settle() error {
	if l.points.size() == 0 {
		return nil
	}
	outputs, err := l.f(l.points)
	if err != nil {
		return err
	}
	if l.origin == nil {
		l.origin, outputs = outputs[0], outputs[1:]
	}
	for i, s := range l.stops {
		l.credit(s.after, 1, outputs[i])
		l.credit(s.before, -1, outputs[i])
	}
	l.stops = l.stops[:0]
	for input := range l.points {
		l.points[input] = l.points[input][:0]
	}
	return nil
}
