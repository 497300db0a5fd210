package vvlib

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/profile"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

// MinRows is the fewest rows that Fit takes.
const MinRows = 20

// Fit trains a model on a table of numbers, categories and dates. Each network
// holds some rows out, and keeps the weights that scored best on them.
//
// The same table, options and backend give the same model on a given machine.
func Fit(ctx context.Context, t *table.Table, options Options) (*Model, error) {
	r, err := assignRoles(t, options)
	if err != nil {
		return nil, err
	}
	method, learner, err := estimatorFor(options)
	if err != nil {
		return nil, err
	}
	usable, left, err := usableRows(t, r)
	if err != nil {
		return nil, err
	}
	plan, err := learner.Plan(usable.Len())
	if err != nil {
		return nil, err
	}
	task, err := newTask(usable, r, plan, options)
	if err != nil {
		return nil, err
	}

	fitted, err := learner.Fit(ctx, task)
	if errors.Is(err, train.ErrDiverged) {
		return nil, fmt.Errorf("%s: %w; try a lower learning rate, and look for wild values", t.Source, err)
	}
	if err != nil {
		return nil, err
	}
	d := description{
		Method:   method,
		Schema:   task.Schema,
		Fitted:   fitted.Description,
		Training: summarize(task, fitted, left),
		Profile:  profile.New(task.Inputs.Slice(0, usable.Len()), task.Targets.Slice(0, usable.Len()), task.Seed),
	}
	return newModel(d, fitted.Weights, learner)
}

// newTask splits the rows, learns the encoders on the training rows, and reads all rows with them.
func newTask(t *table.Table, r roles, plan estimator.Plan, options Options) (estimator.Task, error) {
	task := estimator.Task{Seed: options.Seed, Source: t.Source, Place: t.Place, Progress: options.Progress}
	var err error
	task.Split, err = splitRows(t, r, plan, options)
	if err != nil {
		return task, err
	}

	weights := rowWeights(t, r, task.Training)
	learner := encode.Learner{
		Table: t, Inputs: r.inputs, Targets: r.targets, Categories: r.categories, Weights: weights,
		ScaleOf: plan.ScaleOf, MostFlags: plan.MostFlags,
	}
	if len(task.Training) < t.Len() {
		learner.Table, learner.Weights = t.Subset(task.Training), encode.Pick(weights, task.Training)
	}
	task.Schema, err = learner.Learn()
	if err != nil {
		return task, err
	}
	if r.time != noColumn {
		task.Schema.Time = inputNamed(task.Schema, t, r.time)
		task.Schema.Group = inputNamed(task.Schema, t, r.group)
	}

	task.Rows, err = readRows(task.Schema, t)
	task.Weights = weights
	if err != nil || options.HeldOut == nil {
		return task, err
	}
	return withOwnHeldOut(task, plan, options.HeldOut)
}

// inputNamed is the name of a column if it is an input, and otherwise "".
func inputNamed(schema encode.Schema, t *table.Table, column int) string {
	if column == noColumn || schema.Inputs.Index(t.Columns[column].Name) < 0 {
		return ""
	}
	return t.Columns[column].Name
}

// withOwnHeldOut appends the user's held-out table, as the only fold.
func withOwnHeldOut(task estimator.Task, plan estimator.Plan, heldOut *table.Table) (estimator.Task, error) {
	labelled, err := task.Schema.Labelled(heldOut)
	if err != nil {
		return task, err
	}
	if labelled.Len() < plan.LeastHeldOut {
		return task, tooFewHeldOut(labelled, labelled.Len(), plan)
	}
	rows, err := readRows(task.Schema, labelled)
	if err != nil {
		return task, err
	}
	task.Folds = [][]int{consecutive(task.Len(), rows.Len())}
	task.Rows = task.Append(rows)
	placeInTable, tableRows := task.Place, task.TableRows
	task.Place = func(row int) string {
		if row < tableRows {
			return placeInTable(row)
		}
		return labelled.Place(row - tableRows)
	}
	return task, nil
}

func readRows(schema encode.Schema, t *table.Table) (rows estimator.Rows, err error) {
	rows.Inputs, err = schema.InputValues(t)
	if err != nil {
		return rows, err
	}
	rows.Targets, err = schema.TargetValues(t)
	return rows, err
}

// rowWeights have a mean of 1 over the training rows, or are nil.
func rowWeights(t *table.Table, r roles, training []int) []float64 {
	if r.weight == noColumn {
		return nil
	}
	given := t.Columns[r.weight].Numbers
	mean := stat.Mean(encode.Pick(given, training), nil)
	return floats.ScaleTo(make([]float64, len(given)), 1/mean, given)
}
