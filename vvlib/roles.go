package vvlib

import (
	"errors"
	"fmt"

	"github.com/vv/vv/vvlib/table"
)

const noColumn = -1

// asCategory is the one role that leaves a column an input.
const asCategory = "a category"

// roles are the indices of the columns that a fit uses.
type roles struct {
	inputs, targets     []int
	categories          []int // The inputs that are categories by the user's word.
	weight, group, time int   // Each may be noColumn.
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
	if o.HeldOut != nil && (o.Group != "" || o.Time != "") {
		return roles{}, errors.New("rows are held out by group or time, or in a table of their own; choose one")
	}

	c := claims{table: t, roles: map[int]string{}}
	r := roles{time: noColumn}
	r.targets = c.all("a target", o.Targets)
	r.weight = c.optional("the weight", o.Weight)
	r.group = c.optional("the group", o.Group)
	c.all("ignored", o.Ignore)
	r.categories = c.all(asCategory, o.Categories)
	if o.Time != "" && c.err == nil { // The time is an input too, unless it is ignored.
		r.time, c.err = t.Index(o.Time)
	}
	if r.time != noColumn && r.group != noColumn { // Each group is a series, which a forecast must know.
		r.categories = append(r.categories, r.group)
		c.roles[r.group] = asCategory
	}
	for j, column := range t.Columns {
		// An exported row index would leak the target of a sorted table.
		if c.roles[j] == asCategory || (c.roles[j] == "" && !column.Unnamed) {
			r.inputs = append(r.inputs, j)
		}
	}
	return r, c.err
}
