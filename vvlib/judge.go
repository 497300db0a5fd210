package vvlib

import (
	"context"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/table"
)

// Check scores the model on the rows of a table that have every target. The scores
// are only fair on rows that the model was not fitted to.
func (m *Model) Check(t *table.Table) (check.Scores, error) {
	t, err := m.description.Schema.Labelled(t)
	if err != nil {
		return check.Scores{}, err
	}
	targets, err := m.description.Schema.TargetValues(t)
	if err != nil {
		return check.Scores{}, err
	}
	tally := check.NewTally(m.description.Training.Seed)
	inputs, err := m.description.Schema.InputValues(t)
	if err != nil {
		return check.Scores{}, err
	}
	err = m.predictBlocks(context.Background(), t, inputs, func(start int, block predictions) {
		for i, row := range block {
			tally.Add(row, xslices.Map(targets, func(values []float64) float64 { return values[start+i] }))
		}
	})
	if err != nil {
		return check.Scores{}, err
	}
	return tally.Scores(), nil
}
