// Package estimator is the contract between a Model and its method: what an estimator
// is given, and what it gives back.
package estimator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/train"
)

// Estimator is a method with its settings. A table reaches every one in the same way:
//
//	table → roles → Plan → split → encoders → Fit → Open → predictions
type Estimator interface {
	// Plan says how a table of that many rows is to be split and encoded.
	Plan(rows int) (Plan, error)
	// Fit learns from the task's training rows, and judges itself on its folds.
	Fit(ctx context.Context, task Task) (Fitted, error)
	// Open returns the predictor of a fit, whether it has just ended or comes from a file.
	// It trusts nothing in the state.
	Open(schema encode.Schema, state State) (Predictor, error)
	// Migrate brings the state from a file of any released format up to date.
	Migrate(format int, schema encode.Schema, state State) (State, error)
}

// Plan is what an estimator asks of the split and the encoders.
type Plan struct {
	// Folds is the number of sets of held-out rows, and Share the part of the table in each.
	Folds int
	Share float64
	// Rotates says that a fold is held out from only some of the estimator's networks,
	// so that its rows are training rows too.
	Rotates bool
	// LeastHeldOut is the fewest distinct rows that all folds together must have.
	LeastHeldOut int
	// MostFlags is the most categories of one column that get a flag each.
	MostFlags int
	// ScaleOf measures the centre and spread of a column.
	ScaleOf func(values, weights []float64) encode.Scale
}

// Rows are the values of a table.
type Rows struct {
	Inputs, Targets encode.Values
	Weights         []float64 // Nil weighs rows equally. Their mean over the training rows is 1.
}

// Len is the number of rows.
func (r Rows) Len() int { return r.Targets.Len() }

// Subset copies the given rows.
func (r Rows) Subset(rows []int) Rows {
	return Rows{r.Inputs.Subset(rows), r.Targets.Subset(rows), encode.Pick(r.Weights, rows)}
}

// Append returns the rows of both. Those of other count with a weight of 1.
func (r Rows) Append(other Rows) Rows {
	join := func(first, second encode.Values) (both encode.Values) {
		for i := range first {
			both = append(both, slices.Concat(first[i], second[i]))
		}
		return both
	}
	both := Rows{Inputs: join(r.Inputs, other.Inputs), Targets: join(r.Targets, other.Targets)}
	if r.Weights != nil {
		both.Weights = slices.Concat(r.Weights, slices.Repeat([]float64{1}, other.Len()))
	}
	return both
}

// Encode gives the rows' features and standardised targets.
func (r Rows) Encode(schema encode.Schema) Sample {
	return Sample{X: schema.Inputs.Encode(r.Inputs), Y: schema.Targets.Encode(r.Targets), Weights: r.Weights}
}

// Task is all that an estimator is given.
type Task struct {
	Rows
	Split
	Schema encode.Schema
	Seed   uint64
	Source string // Names the table in errors.
	// Place names a row of the table in errors.
	Place    func(row int) string
	Progress func(train.Progress) // May be nil.
}

// State is what an estimator has learnt, in the form in which it is stored.
type State struct {
	Description json.RawMessage
	Weights     net.Weights
}

// NewState writes a description as JSON.
func NewState(description any, weights net.Weights) (State, error) {
	text, err := json.Marshal(description)
	return State{text, weights}, err
}

// Decode reads the description.
func (s State) Decode(description any) error {
	if err := json.Unmarshal(s.Description, description); err != nil {
		return fmt.Errorf("the model is damaged: %w", err)
	}
	return nil
}

// Fitted is the outcome of a fit.
type Fitted struct {
	State
	// Report is that of the first network. Its scores are log likelihoods in the
	// targets' units, and Best has that of the whole estimator.
	Report train.Report
	// HeldOut predicts the rows of each fold in turn, by networks that did not learn from them.
	HeldOut [][]predictive.Distribution
	Kinds   []string // Where each target's distribution lives, in words.
	Notes   []string // What else the fit decided.
	Members int      // The number of networks, if there are several.
	Backend string
}

// ShiftScores adds to a report's scores, which takes them to other units of a target.
func ShiftScores(report *train.Report, shift float64) {
	report.Best.Score += shift
	for i := range report.Checks {
		report.Checks[i].Score += shift
	}
}

// Predictor is a fitted estimator. It is safe for concurrent use.
type Predictor interface {
	// Predict returns a distribution for each row and target, in the target's own units.
	// It works on the calling goroutine alone. Its error may be an OutOfRangeError.
	Predict(inputs encode.Values) ([][]predictive.Distribution, error)
}

// Decomposer is a Predictor whose distributions are all predictive.Ensemble,
// which tells the noise in the data from the model's own uncertainty.
type Decomposer interface {
	Predictor
	Decomposes()
}

// Extrapolator is a Predictor that is less sure beyond the range of the training rows.
type Extrapolator interface {
	Predictor
	// Widens reports whether a value beyond an input's range widens a prediction enough to tell the user.
	Widens(input int, value float64) bool
}
