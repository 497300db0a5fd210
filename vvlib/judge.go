package vvlib

import (
	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/predictive"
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
	err = m.each(t, func(i int, row []predictive.Distribution) {
		tally.Add(row, xslices.Map(targets, func(values []float64) float64 { return values[i] }))
	})
	if err != nil {
		return check.Scores{}, err
	}
	return tally.Scores(), nil
}
