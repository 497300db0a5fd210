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
	Fold    int
	Scores  check.Scores
	Seconds float64
}

// Compare cross-validates. No fit sees its test rows, even to decide when to stop.
func Compare(ctx context.Context, t *table.Table, c Comparison) ([]Fold, error) {
	const mostFolds = 100
	if c.Folds = cmp.Or(c.Folds, 5); c.Folds < 2 || c.Folds > mostFolds {
		return nil, fmt.Errorf("the number of folds must be from 2 to %d, not %d", mostFolds, c.Folds)
	}
	var methods []string
	for _, name := range c.Methods {
		method, err := methodNamed(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(methods, method.name) {
			methods = append(methods, method.name)
		}
	}
	split, folds, err := c.splits(t)
	if err != nil {
		return nil, err
	}
	var results []Fold
	for fold := range folds {
		training, test := split(fold)
		for _, method := range methods {
			if c.Progress != nil {
				c.Progress(train.Progress{Step: len(results), Steps: folds * len(methods)})
			}
			options, began := c.Options, time.Now()
			options.Method, options.Seed, options.HeldOut, options.Progress = method, c.Seed+uint64(fold), nil, nil
			result := Fold{Method: method, Fold: fold}
			model, err := Fit(ctx, training, options)
			if result.Seconds = time.Since(began).Seconds(); err == nil {
				result.Scores, err = model.Check(test)
			}
			if err != nil {
				return nil, fmt.Errorf("%s, fold %d: %w", method, fold+1, err)
			}
			results = append(results, result)
		}
	}
	return results, nil
}

func (c Comparison) splits(t *table.Table) (split func(fold int) (training, test *table.Table), folds int, err error) {
	r, err := assignRoles(t, c.Options)
	if err == nil {
		t, _, err = usableRows(t, r)
	}
	switch {
	case err != nil:
		return nil, 0, err
	case c.HeldOut != nil:
		return func(int) (_, _ *table.Table) { return t, c.HeldOut }, c.Folds, nil
	case r.time != noColumn: // The earliest half is never tested, so that every fit has enough.
		p, err := partitionRows(t, r, c.Seed, c.Folds, 0.5/float64(c.Folds))
		return func(f int) (_, _ *table.Table) { return t.Subset(p.After(f)), t.Subset(p.Fold(f)) }, p.Len(), err
	}
	p, err := partitionRows(t, r, c.Seed, c.Folds, 1/float64(c.Folds))
	return func(f int) (_, _ *table.Table) {
		return t.Subset(slices.Concat(p.Before(f), p.After(f))), t.Subset(p.Fold(f))
	}, p.Len(), err
}
