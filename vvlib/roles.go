package vvlib

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/table"
)

const noColumn = -1

// roles are the indices of the columns that a fit uses.
type roles struct {
	inputs, targets     []int
	weight, group, time int // Each may be noColumn.
}

// claims gives columns their roles, and keeps the first error.
type claims struct {
	table *table.Table
	roles map[int]string
	err   error
}

// all finds the named columns, none of which may have a role yet.
func (c *claims) all(role string, names []string) (indices []int) {
	for _, name := range names {
		if c.err != nil {
			return nil
		}
		var j int
		j, c.err = c.table.Index(name)
		if earlier, taken := c.roles[j]; taken && c.err == nil {
			c.err = fmt.Errorf("%s: column %q is given as %s and again as %s", c.table.Source, name, earlier, role)
		}
		c.roles[j] = role
		indices = append(indices, j)
	}
	return indices
}

// optional is all for one name, which may be empty.
func (c *claims) optional(role, name string) int {
	if name == "" || c.err != nil {
		return noColumn
	}
	return c.all(role, []string{name})[0]
}

func assignRoles(t *table.Table, o Options) (roles, error) {
	if len(o.Targets) == 0 {
		return roles{}, errors.New("no target column is named")
	}
	ways := 0
	for _, given := range []bool{o.Group != "", o.Time != "", o.HeldOut != nil} {
		if given {
			ways++
		}
	}
	if ways > 1 {
		return roles{}, errors.New("rows are held out by group, by time or in a table of their own; choose one")
	}

	c := claims{table: t, roles: map[int]string{}}
	r := roles{time: noColumn}
	r.targets = c.all("a target", o.Targets)
	r.weight = c.optional("the weight", o.Weight)
	r.group = c.optional("the group", o.Group)
	c.all("ignored", o.Ignore)
	if o.Time != "" && c.err == nil { // The time is an input too, unless it is ignored.
		r.time, c.err = t.Index(o.Time)
	}
	for j, column := range t.Columns {
		// An exported row index would leak the target of a sorted table.
		if c.roles[j] == "" && !column.Unnamed {
			r.inputs = append(r.inputs, j)
		}
	}
	return r, c.err
}

// usableRows drops rows of weight 0, and those that lack a target.
func usableRows(t *table.Table, r roles) (usable *table.Table, unlabelled int, err error) {
	kind := "rows"
	if r.weight != noColumn {
		kind = "rows of positive weight"
		t, err = positivelyWeighted(t, r.weight)
		if err != nil {
			return nil, 0, err
		}
	}
	usable, err = encode.WithTargets(t, r.targets)
	if err != nil {
		return nil, 0, err
	}
	unlabelled = t.Len() - usable.Len()
	if unlabelled > 0 {
		kind += " with a target"
	}
	if usable.Len() < MinRows {
		return nil, 0, fmt.Errorf("%s has %d %s; a fit needs at least %d", t.Source, usable.Len(), kind, MinRows)
	}
	return usable, unlabelled, nil
}

func positivelyWeighted(t *table.Table, column int) (*table.Table, error) {
	weights, err := t.Numbers(column)
	if err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(weights, func(w float64) bool { return w < 0 }); row >= 0 {
		return nil, t.CellError(row, column, "the weight %g is negative", weights[row])
	}
	return t.Where(func(row int) bool { return weights[row] > 0 }), nil
}
