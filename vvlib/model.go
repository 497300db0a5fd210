package vvlib

import (
	"errors"
	"fmt"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
)

// Model is a fitted model with its preprocessing. It is safe for concurrent use.
type Model struct {
	description description
	members     []net.Weights
	predictor   *regress.Predictor
}

// description is all of a model but its weights.
type description struct {
	Schema     schema           `json:"columns"`
	Settings   regress.Settings `json:"settings"`
	OwnNetwork bool             `json:"own_network,omitempty"`
	Shape      regress.Shape    `json:"shape"`
	Training   Training         `json:"training"`
}

func newModel(d description, members []net.Weights) (*Model, error) {
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	predictor, err := regress.NewPredictor(device, d.Settings, d.Shape, members[0])
	if err != nil {
		return nil, err
	}
	return &Model{d, members, predictor}, nil
}

// Method is the name of the model's method.
func (m *Model) Method() string { return m.description.Settings.Method }

// Inputs names the columns that the model predicts from.
func (m *Model) Inputs() []string { return names(m.description.Schema.Inputs) }

// Targets names the columns that the model predicts.
func (m *Model) Targets() []string { return names(m.description.Schema.Targets) }

// Training says how the model was fitted.
func (m *Model) Training() Training { return m.description.Training }

func names(columns []column) []string {
	return xslices.Map(columns, func(c column) string { return c.Name })
}

// Predict returns a distribution for each row of the table and each target.
// It finds the inputs by name, and ignores other columns.
func (m *Model) Predict(t *table.Table) ([][]predictive.Distribution, error) {
	predictions := make([][]predictive.Distribution, 0, t.Len())
	err := m.each(t, func(_ int, row []predictive.Distribution) { predictions = append(predictions, row) })
	if err != nil {
		return nil, err
	}
	return predictions, nil
}

// Check scores the model against the targets in a table. The scores are only
// fair on rows that the model was not fitted to.
func (m *Model) Check(t *table.Table) (check.Scores, error) {
	s := m.description.Schema
	targets, err := s.find(t, s.Targets)
	if err != nil {
		return check.Scores{}, err
	}
	if t.Len() == 0 {
		return check.Scores{}, fmt.Errorf("%s has no rows to check", t.Source)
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

// blockRows is how many rows' predictions are in memory at once.
const blockRows = 4096

func (m *Model) each(t *table.Table, visit func(i int, row []predictive.Distribution)) error {
	s := m.description.Schema
	inputs, err := s.find(t, s.Inputs)
	if err != nil {
		return err
	}
	for first := 0; first < t.Len(); first += blockRows {
		block, err := m.predictor.Predict(encode(s.Inputs, inputs, first, min(first+blockRows, t.Len())))
		if failure, ok := errors.AsType[*regress.OutOfRangeError](err); ok {
			return fmt.Errorf("%s: %w", t.Place(first+failure.Row), err)
		} else if err != nil {
			return err
		}
		for i, row := range block {
			for j, target := range s.Targets {
				row[j] = row[j].Affine(target.Mean, target.Std)
			}
			visit(first+i, row)
		}
	}
	return nil
}
