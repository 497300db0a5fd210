package vvlib

import (
	"context"
	"errors"
	"fmt"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// blockRows is how many rows' predictions are in memory at once, and chunkRows how many one core takes.
const blockRows, chunkRows = 4096, 256

// predictions has a distribution for each row and target.
type predictions = [][]predictive.Distribution

// TableOptions read a table of rows for this model. They tell the reader which header to expect,
// where the file alone leaves doubt.
func (m *Model) TableOptions() table.Options {
	if m.description.Schema.Width > 0 {
		return table.Options{Numbered: true}
	}
	return table.Options{Names: m.Inputs()}
}

// Predict returns a distribution for each row of the table and each target.
// It finds the inputs by name, and ignores other columns. An ensemble's
// distributions are predictive.Ensemble, which tells noise from its own uncertainty.
func (m *Model) Predict(t *table.Table) ([][]predictive.Distribution, error) {
	inputs, err := m.description.Schema.InputValues(t)
	if err != nil {
		return nil, err
	}
	all := make(predictions, t.Len())
	err = m.predictBlocks(context.Background(), t, inputs, func(start int, block predictions) { copy(all[start:], block) })
	if err != nil {
		return nil, err
	}
	return all, nil
}

// predictBlocks predicts a table's inputs on every core, and visits blocks of rows in order.
func (m *Model) predictBlocks(
	ctx context.Context, t *table.Table, inputs encode.Values, visit func(start int, block predictions),
) error {
	for start := 0; start < t.Len(); start += blockRows {
		block := make(predictions, min(blockRows, t.Len()-start))
		err := parallel.Chunks(len(block), chunkRows, func(first, end int) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			chunk, err := m.predictRows(t, inputs, start+first, start+end)
			copy(block[first:], chunk)
			return err
		})
		if err != nil {
			return err
		}
		visit(start, block)
	}
	return nil
}

// predictRows predicts rows first to end−1 of a table's inputs, on the calling goroutine.
func (m *Model) predictRows(t *table.Table, inputs encode.Values, first, end int) (predictions, error) {
	chunk, err := m.predictor.Predict(inputs.Slice(first, end))
	if failure, ok := errors.AsType[*estimator.OutOfRangeError](err); ok {
		return nil, fmt.Errorf("%s: %w", t.Place(first+failure.Row), err)
	}
	return chunk, err
}

// stoppable is a predictor that fails once its context ends, for work that calls it many times.
type stoppable struct {
	estimator.Predictor
	ctx context.Context
}

func (s stoppable) Predict(inputs encode.Values) (predictions, error) {
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	return s.Predictor.Predict(inputs)
}
