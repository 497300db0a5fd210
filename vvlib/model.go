package vvlib

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// Model is a fitted model with its preprocessing. It is safe for concurrent use.
type Model struct {
	description description
	weights     net.Weights
	predictor   estimator.Predictor
}

func newModel(d description, weights net.Weights, learner estimator.Estimator) (*Model, error) {
	predictor, err := learner.Open(d.Schema, estimator.State{Description: d.Fitted, Weights: weights})
	if err != nil {
		return nil, err
	}
	return &Model{d, weights, predictor}, nil
}

// Reading says how a fit read a column: it has the Column's name, and As has words such as "4 categories".
type Reading = encode.Reading

// Method is the name of the model's method.
func (m *Model) Method() string { return m.description.Method }

// Inputs names the columns that the model predicts from.
func (m *Model) Inputs() []string { return m.description.Schema.Inputs.Names() }

// Targets names the columns that the model predicts.
func (m *Model) Targets() []string { return m.description.Schema.Targets.Names() }

// Readings says how the fit read each column that could have been an input.
func (m *Model) Readings() []Reading { return slices.Clone(m.description.Schema.Readings) }

// Training says how the model was fitted.
func (m *Model) Training() Training { return m.description.Training }

// decomposes reports whether predictions tell noise from the model's own uncertainty.
func (m *Model) decomposes() bool {
	_, ok := m.predictor.(estimator.Decomposer)
	return ok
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

// blockRows is how many rows' predictions are in memory at once, and chunkRows how many one core takes.
const blockRows, chunkRows = 4096, 256

// each predicts on every core, and visits the rows in order.
func (m *Model) each(t *table.Table, visit func(i int, row []predictive.Distribution)) error {
	inputs, err := m.description.Schema.InputValues(t)
	if err != nil {
		return err
	}
	block := make([][]predictive.Distribution, min(blockRows, t.Len()))
	for start := 0; start < t.Len(); start += blockRows {
		block = block[:min(blockRows, t.Len()-start)]
		err := parallel.Chunks(len(block), chunkRows, func(first, end int) error {
			predictions, err := m.predictRows(t, inputs, start+first, start+end)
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

// predictRows predicts rows first to end−1 of a table's inputs, on the calling goroutine.
func (m *Model) predictRows(t *table.Table, inputs encode.Values, first, end int) ([][]predictive.Distribution, error) {
	predictions, err := m.predictor.Predict(inputs.Slice(first, end))
	if failure, ok := errors.AsType[*estimator.OutOfRangeError](err); ok {
		return nil, fmt.Errorf("%s: %w", t.Place(first+failure.Row), err)
	}
	return predictions, err
}
