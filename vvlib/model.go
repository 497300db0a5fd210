package vvlib

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/ensemble"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
)

// Model is a fitted model with its preprocessing. It is safe for concurrent use.
type Model struct {
	description description
	weights     net.Weights
	predictor   *regress.Predictor
}

// description is all of a model but its weights.
type description struct {
	Schema     schema           `json:"columns"`
	Settings   regress.Settings `json:"settings"`
	OwnNetwork bool             `json:"own_network,omitempty"`
	Ensemble   *ensemble.Model  `json:"ensemble,omitempty"`
	Shape      regress.Shape    `json:"shape"`
	Training   Training         `json:"training"`
}

func newModel(d description, weights net.Weights) (*Model, error) {
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	m := &Model{description: d, weights: weights}
	if d.Ensemble != nil {
		m.predictor, err = d.Ensemble.Predictor(device, d.Shape, weights)
	} else {
		m.predictor, err = regress.NewPredictor(device, d.Settings, d.Shape, weights)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Method is the name of the model's method.
func (m *Model) Method() string { return m.description.Settings.Method }

// Inputs names the columns that the model predicts from.
func (m *Model) Inputs() []string { return names(m.description.Schema.Inputs) }

// Targets names the columns that the model predicts.
func (m *Model) Targets() []string { return names(m.description.Schema.Targets) }

// Readings says how the fit read each column that could have been an input.
func (m *Model) Readings() []Reading { return slices.Clone(m.description.Schema.Readings) }

// Training says how the model was fitted.
func (m *Model) Training() Training { return m.description.Training }

func names(columns []column) []string {
	return xslices.Map(columns, func(c column) string { return c.Name })
}

// Predict returns a distribution for each row of the table and each target.
// It finds the inputs by name, and ignores other columns. An ensemble's
// distributions are predictive.Ensemble, which tells noise from its own uncertainty.
func (m *Model) Predict(t *table.Table) ([][]predictive.Distribution, error) {
	predictions := make([][]predictive.Distribution, 0, t.Len())
	err := m.each(t, func(_ int, row []predictive.Distribution) { predictions = append(predictions, row) })
	if err != nil {
		return nil, err
	}
	return predictions, nil
}

// Check scores the model on the rows of a table that have every target. The scores
// are only fair on rows that the model was not fitted to.
func (m *Model) Check(t *table.Table) (check.Scores, error) {
	s := m.description.Schema
	t, err := s.labelled(t)
	if err != nil {
		return check.Scores{}, err
	}
	targets, err := s.find(t, s.Targets)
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

// blockRows is how many rows' predictions are in memory at once, and chunkRows how many one core takes.
const blockRows, chunkRows = 4096, 256

func (m *Model) each(t *table.Table, visit func(i int, row []predictive.Distribution)) error {
	s := m.description.Schema
	inputs, err := s.find(t, s.Inputs)
	if err != nil {
		return err
	}
	block := make([][]predictive.Distribution, min(blockRows, t.Len()))
	for start := 0; start < t.Len(); start += blockRows {
		block = block[:min(blockRows, t.Len()-start)]
		err := parallel.Chunks(len(block), chunkRows, func(first, end int) error {
			predictions, err := m.predictRows(inputs, start+first, start+end)
			if failure, ok := errors.AsType[*regress.OutOfRangeError](err); ok {
				return fmt.Errorf("%s: %w", t.Place(start+first+failure.Row), err)
			}
			copy(block[first:], predictions)
			return err
		})
		if err != nil {
			return err
		}
		for i, row := range block {
			visit(start+i, row)
		}
	}
	return nil
}

func (m *Model) predictRows(inputs [][]float64, first, end int) ([][]predictive.Distribution, error) {
	s := m.description.Schema
	scales := xslices.Map(s.Targets, func(c column) regress.Scale { return c.Scale })
	predictions, err := m.predictor.Predict(s.encode(inputs, first, end))
	for i, row := range predictions {
		for j, d := range row {
			if e, ok := d.(predictive.Ensemble); ok {
				row[j] = e.Widen(s.unexplained(inputs, first+i, j))
			}
		}
		regress.Restore(row, scales)
	}
	return predictions, err
}
