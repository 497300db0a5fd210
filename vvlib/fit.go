package vvlib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

const (
	// MinRows is the fewest rows that Fit takes.
	MinRows = 20
	// maxHeldOutRows already measure the likelihood well, and more would only cost time.
	maxHeldOutRows = 10_000
)

// Fit trains a model on a table of numbers. It holds a tenth of the rows out
// to decide when to stop, and keeps the weights that scored best on them.
//
// The same table, options and backend give the same model on a given machine.
func Fit(ctx context.Context, t *table.Table, options Options) (*Model, error) {
	columns, err := assignRoles(t, options)
	if err != nil {
		return nil, err
	}
	if t, err = usableRows(t, columns); err != nil {
		return nil, err
	}
	settings, err := options.settings(t.Len())
	if err != nil {
		return nil, err
	}

	heldOut, training := t.Split(min(0.1, maxHeldOutRows/float64(t.Len())), options.Seed)
	weights := rowWeights(training, columns)
	d := description{Settings: settings, OwnNetwork: settings.Network != nil}
	if d.Schema, err = learnSchema(training, columns, weights); err != nil {
		return nil, err
	}
	run := regress.Run{Seed: options.Seed, Progress: options.Progress}
	if run.Train, err = d.Schema.sample(training, weights); err != nil {
		return nil, err
	}
	if run.HeldOut, err = d.Schema.sample(heldOut, rowWeights(heldOut, columns)); err != nil {
		return nil, err
	}

	d.Shape = run.Train.Shape()
	result, device, err := trainOne(ctx, settings, run)
	if errors.Is(err, train.ErrDiverged) {
		err = fmt.Errorf("%s: %w; try a learning rate below %g, and look for wild values", t.Source, err, settings.Rate)
	}
	if err != nil {
		return nil, err
	}
	d.Training = summarize(result.Report, d.Schema, run, device)
	return newModel(d, []net.Weights{result.Weights})
}

func trainOne(ctx context.Context, settings regress.Settings, run regress.Run) (result regress.Result, deviceName string, err error) {
	device, err := backend.ForTraining()
	if err != nil {
		return result, "", err
	}
	backend.Advise(device)
	trainer, err := regress.NewTrainer(device, settings, run.Train.Shape())
	if err != nil {
		return result, "", err
	}
	defer trainer.Close()
	if result, err = trainer.Fit(ctx, run); err == nil && math.IsInf(result.Best.Score, 0) {
		err = fmt.Errorf("%w: no check of the held-out rows gave a finite likelihood in %d steps", train.ErrDiverged, result.Steps)
	}
	return result, backend.Name(device), err
}

// usableRows drops rows of weight 0, and checks every cell that is left.
func usableRows(t *table.Table, columns roles) (*table.Table, error) {
	kind := "rows"
	if columns.weight >= 0 {
		weights, err := t.Numbers(columns.weight)
		if err != nil {
			return nil, err
		}
		var kept []int
		for row, weight := range weights {
			if weight < 0 {
				return nil, t.CellError(row, columns.weight, "the weight %g is negative", weight)
			} else if weight > 0 {
				kept = append(kept, row)
			}
		}
		t, kind = t.Subset(kept), "rows of positive weight"
	}
	for _, j := range columns.targets {
		if _, err := t.Numbers(j); err != nil {
			return nil, err
		}
	}
	for _, j := range columns.inputs {
		if _, err := t.Numbers(j); err != nil {
			return nil, fmt.Errorf("%w; an input must be a number in every row, or be ignored", err)
		}
	}
	if t.Len() < MinRows {
		return nil, fmt.Errorf("%s has %d %s; a fit needs at least %d", t.Source, t.Len(), kind, MinRows)
	}
	return t, nil
}

// rowWeights have a mean of 1, or are nil.
func rowWeights(t *table.Table, columns roles) []float64 {
	if columns.weight < 0 {
		return nil
	}
	weights := slices.Clone(t.Columns[columns.weight].Numbers)
	floats.Scale(1/stat.Mean(weights, nil), weights)
	return weights
}
