package vvlib

import (
	"fmt"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/table"
)

// leftOut accounts for the rows that a fit does not use.
type leftOut struct {
	unlabelled int
	notes      []string
}

// usableRows drops rows that lack a target, those of weight 0, and those whose target is absurd.
func usableRows(t *table.Table, r roles) (usable *table.Table, left leftOut, err error) {
	kind := "rows"
	if r.weight != noColumn {
		kind = "rows of positive weight"
		weights, err := numbersOf(t, r.weight)
		if err != nil {
			return nil, left, err
		}
		t = t.Where(func(row int) bool { return weights[row] != 0 })
	}

	usable = t
	for _, j := range r.targets {
		usable, err = left.withTarget(usable, j)
		if err != nil {
			return nil, left, err
		}
	}
	if usable.Len() < t.Len() {
		kind += " with a target"
	}
	if usable.Len() < MinRows {
		return nil, left, fmt.Errorf("%s has %d %s; a fit needs at least %d", t.Source, usable.Len(), kind, MinRows)
	}
	return usable, left, checkWeights(usable, r.weight)
}

func numbersOf(t *table.Table, column int) ([]float64, error) {
	return t.Values(column, encode.NumberFormat(t, column))
}

// withTarget keeps the rows that have a sane value in a column.
func (left *leftOut) withTarget(t *table.Table, column int) (*table.Table, error) {
	// A rare large value is part of a target's mean. So to be absurd it must lie much farther out than in an input.
	const absurdGap = 1e6
	y, err := numbersOf(t, column)
	if err != nil {
		return nil, err
	}
	for _, value := range y {
		if math.IsNaN(value) {
			left.unlabelled++
		}
	}
	sane := encode.SaneRange(y, absurdGap)
	if sane == nil {
		return t.Where(encode.Values{y}.Complete), nil
	}
	note := fmt.Sprintf("%q has %s; such rows are left out", t.Columns[column].Name, sane.NameAbsurd(t, y))
	left.notes = append(left.notes, note)
	return t.Where(func(row int) bool { return sane.Holds(y[row]) }), nil
}

func checkWeights(t *table.Table, column int) error {
	if column == noColumn {
		return nil
	}
	weights, err := t.Numbers(column)
	if row := slices.IndexFunc(weights, func(w float64) bool { return w < 0 }); row >= 0 {
		return t.CellError(row, column, "the weight %g is negative", weights[row])
	}
	return err
}
