package vvlib

import (
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/net"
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
