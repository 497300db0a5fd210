package vvlib

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

// Comparison asks for methods to be scored on the same held-out rows.
type Comparison struct {
	// Options are those of every fit, but for their Method. They also choose the
	// test rows: random folds, or folds of whole Groups, or stretches of Time that
	// are each predicted from the rows before, or the HeldOut table under several seeds.
	Options
	Methods []string
	Folds   int // 0 means 5.
}

// Fold is one method's result on one set of test rows.
type Fold struct {
	Method  string
	Fold    int // From 0.
	Scores  check.Scores
	Seconds float64 // That the fit took.
	// Targets names the columns that were scored, and TestRows says in words how the test rows were chosen.
	Targets  []string
	TestRows string
}

// Compare cross-validates. No fit sees its test rows, even to decide when to stop.
func Compare(ctx context.Context, t *table.Table, c Comparison) ([]Fold, error) {
	const usualFolds, mostFolds = 5, 100
	c.Folds = cmp.Or(c.Folds, usualFolds)
	if c.Folds < 2 || c.Folds > mostFolds {
		return nil, fmt.Errorf("the number of folds must be from 2 to %d, not %d", mostFolds, c.Folds)
	}
	methods, err := distinctMethods(c.Methods)
	if err != nil {
		return nil, err
	}
	plan, err := c.plan(t)
	if err != nil {
		return nil, err
	}
	var results []Fold
	for fold := range plan.folds {
		training, test := plan.split(fold)
		for _, method := range methods {
			if c.Progress != nil {
				c.Progress(train.Progress{Step: len(results), Steps: plan.folds * len(methods)})
			}
			result, err := c.score(ctx, method, fold, training, test)
			if err != nil {
				return nil, fmt.Errorf("%s, fold %d: %w", method, fold+1, err)
			}
			result.TestRows = plan.testRows
			results = append(results, result)
		}
	}
	return results, nil
}

func distinctMethods(names []string) (methods []string, err error) {
	for _, name := range names {
		method, err := methodNamed(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(methods, method.name) {
			methods = append(methods, method.name)
		}
	}
	return methods, nil
}

// score fits one method to the training rows of one fold.
func (c Comparison) score(ctx context.Context, method string, fold int, training, test *table.Table) (Fold, error) {
	options := c.Options
	options.Method = method
	options.Seed += uint64(fold)
	options.HeldOut, options.Progress = nil, nil
	if method != DefaultMethod {
		options.Kinds = nil // Only the ensemble has them.
	}

	began := time.Now()
	model, err := Fit(ctx, training, options)
	if err != nil {
		return Fold{}, err
	}
	result := Fold{Method: method, Fold: fold, Targets: model.Targets(), Seconds: time.Since(began).Seconds()}
	result.Scores, err = model.check(ctx, test)
	return result, err
}

// crossValidation is a way to choose test rows.
type crossValidation struct {
	folds    int
	split    func(fold int) (training, test *table.Table)
	testRows string // In words.
}

func (c Comparison) plan(t *table.Table) (crossValidation, error) {
	r, err := assignRoles(t, c.Options)
	if err != nil {
		return crossValidation{}, err
	}
	t, _, err = usableRows(t, r)
	if err != nil {
		return crossValidation{}, err
	}
	if c.HeldOut != nil {
		same := func(int) (_, _ *table.Table) { return t, c.HeldOut }
		return crossValidation{c.Folds, same, "the rows of " + c.HeldOut.Source + ", under a new seed for each fold"}, nil
	}

	tested, testRows := 1.0, "random folds"
	switch {
	case r.time != noColumn:
		tested = 0.5 // The earliest half is never tested, so that every fit has enough.
		testRows = fmt.Sprintf("the later half by %q, in stretches that are each predicted from the rows before", c.Time)
	case r.group != noColumn:
		testRows = fmt.Sprintf("folds of whole groups of %q", c.Group)
	}
	p, err := partitionRows(t, r, c.Seed, c.Folds, tested/float64(c.Folds))
	if err != nil {
		return crossValidation{}, err
	}
	split := func(fold int) (training, test *table.Table) {
		rows := p.After(fold) // In time, these are the earlier rows.
		if r.time == noColumn {
			rows = slices.Concat(p.Before(fold), rows)
		}
		return t.Subset(rows), t.Subset(p.Fold(fold))
	}
	return crossValidation{p.Len(), split, testRows}, nil
}
