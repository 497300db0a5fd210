package vvlib

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/table"
)

// roles are the indices of the columns that a fit uses.
type roles struct {
	inputs, targets     []int
	weight, group, time int // −1 for none
}

func assignRoles(t *table.Table, o Options) (roles, error) {
	r, taken := roles{weight: -1, group: -1, time: -1}, map[int]string{}
	var err error
	claim := func(role string, names ...string) (indices []int) {
		for _, name := range names {
			j, missing := t.Index(name)
			if earlier, ok := taken[j]; missing == nil && ok {
				missing = fmt.Errorf("%s: column %q is given as %s and again as %s", t.Source, name, earlier, role)
			}
			if err == nil {
				err = missing
			}
			taken[j], indices = role, append(indices, j)
		}
		return indices
	}
	if len(o.Targets) == 0 {
		return r, errors.New("no target column is named")
	}
	if ways := len(slices.DeleteFunc([]bool{o.Group != "", o.Time != "", o.HeldOut != nil}, func(given bool) bool { return !given })); ways > 1 {
		return r, errors.New("rows are held out by group, by time or in a table of their own; choose one")
	}
	r.targets = claim("a target", o.Targets...)
	if o.Weight != "" {
		r.weight = claim("the weight", o.Weight)[0]
	}
	if o.Group != "" {
		r.group = claim("the group", o.Group)[0]
	}
	if claim("ignored", o.Ignore...); o.Time != "" && err == nil {
		r.time, err = t.Index(o.Time)
	}
	for j, c := range t.Columns {
		// An exported row index would leak the target of a sorted table.
		if taken[j] == "" && !c.Unnamed {
			r.inputs = append(r.inputs, j)
		}
	}
	return r, err
}

// usableRows drops rows of weight 0, and those that lack a target.
func usableRows(t *table.Table, r roles) (usable *table.Table, unlabelled int, err error) {
	kind := "rows"
	if r.weight >= 0 {
		weights, err := t.Numbers(r.weight)
		if err != nil {
			return nil, 0, err
		}
		if row := slices.IndexFunc(weights, func(w float64) bool { return w < 0 }); row >= 0 {
			return nil, 0, t.CellError(row, r.weight, "the weight %g is negative", weights[row])
		}
		t, kind = t.Where(func(row int) bool { return weights[row] > 0 }), "rows of positive weight"
	}
	if usable, err = labelled(t, r.targets); err != nil {
		return nil, 0, err
	}
	if unlabelled = t.Len() - usable.Len(); unlabelled > 0 {
		kind += " with a target"
	}
	if usable.Len() < MinRows {
		return nil, 0, fmt.Errorf("%s has %d %s; a fit needs at least %d", t.Source, usable.Len(), kind, MinRows)
	}
	return usable, unlabelled, nil
}

// labelled keeps the rows that have every target.
func labelled(t *table.Table, targets []int) (*table.Table, error) {
	for _, j := range targets {
		if _, err := t.NumbersOrMissing(j); err != nil {
			return nil, err
		}
	}
	return t.Where(func(row int) bool {
		return !slices.ContainsFunc(targets, func(j int) bool { return t.Columns[j].Missing(row) })
	}), nil
}

// rowWeights have a mean of 1, or are nil.
func rowWeights(t *table.Table, r roles) []float64 {
	if r.weight < 0 {
		return nil
	}
	weights := slices.Clone(t.Columns[r.weight].Numbers)
	floats.Scale(1/stat.Mean(weights, nil), weights)
	return weights
}
