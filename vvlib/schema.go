package vvlib

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
)

// schema is how a table becomes numbers for the networks.
type schema struct {
	Inputs  []column `json:"inputs"`
	Targets []column `json:"targets"`
	// Width is the number of columns of a training table that had no header.
	Width int `json:"width,omitempty"`
}

// column encodes one column of a table. Kind leaves room for other encoders.
type column struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	regress.Scale
}

const numberKind = "number"

// roles are the indices of the columns that a fit uses.
type roles struct {
	inputs, targets []int
	weight          int // −1 for none
}

func assignRoles(t *table.Table, o Options) (roles, error) {
	r, taken := roles{weight: -1}, map[int]string{}
	claim := func(role string, names ...string) ([]int, error) {
		var indices []int
		for _, name := range names {
			j, err := t.Index(name)
			if err != nil {
				return nil, err
			}
			if earlier, ok := taken[j]; ok {
				return nil, fmt.Errorf("%s: column %q is given as %s and again as %s", t.Source, name, earlier, role)
			}
			taken[j], indices = role, append(indices, j)
		}
		return indices, nil
	}
	if len(o.Targets) == 0 {
		return r, errors.New("no target column is named")
	}
	var err error
	if r.targets, err = claim("a target", o.Targets...); err != nil {
		return r, err
	}
	if _, err = claim("ignored", o.Ignore...); err != nil {
		return r, err
	}
	if o.Weight != "" {
		weight, err := claim("the weight", o.Weight)
		if err != nil {
			return r, err
		}
		r.weight = weight[0]
	}
	for j, c := range t.Columns {
		// An exported row index would leak the target of a sorted table.
		if taken[j] == "" && !c.Unnamed {
			r.inputs = append(r.inputs, j)
		}
	}
	if len(r.inputs) == 0 {
		return r, fmt.Errorf("%s has no column left to predict from", t.Source)
	}
	return r, nil
}

// learnSchema measures the columns on the training rows.
func learnSchema(t *table.Table, r roles, weights []float64) (s schema, err error) {
	if !t.HasHeader {
		s.Width = len(t.Columns)
	}
	if s.Targets, err = learnColumns(t, r.targets, weights); err != nil {
		return s, err
	}
	for _, c := range s.Targets {
		if c.Std == 0 {
			return s, fmt.Errorf("%s, column %q: the target is %g in every training row, so there is nothing to learn", t.Source, c.Name, c.Mean)
		}
	}
	s.Inputs, err = learnColumns(t, r.inputs, weights)
	return s, err
}

func learnColumns(t *table.Table, indices []int, weights []float64) ([]column, error) {
	columns := make([]column, len(indices))
	for i, j := range indices {
		c := t.Columns[j]
		columns[i] = column{c.Name, numberKind, regress.ScaleOf(c.Numbers, weights)}
		if math.IsInf(columns[i].Std, 0) || math.IsNaN(columns[i].Std) {
			return nil, fmt.Errorf("%s, column %q: the values are too large to standardise", t.Source, c.Name)
		}
	}
	return columns, nil
}

// find returns the values of each column, which it matches by name.
func (s schema) find(t *table.Table, columns []column) ([][]float64, error) {
	values := make([][]float64, len(columns))
	for i, c := range columns {
		name, err := s.nameIn(t, c.Name)
		if err != nil {
			return nil, err
		}
		j, err := t.Index(name)
		if err != nil {
			return nil, err
		}
		if values[i], err = t.Numbers(j); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// nameIn allows for columns that are known only by their number: they move up
// in a table that leaves the targets out.
func (s schema) nameIn(t *table.Table, name string) (string, error) {
	if s.Width == 0 || t.HasHeader || len(t.Columns) == s.Width {
		return name, nil
	}
	isTarget := slices.ContainsFunc(s.Targets, func(c column) bool { return c.Name == name })
	if isTarget || len(t.Columns) != s.Width-len(s.Targets) {
		return "", fmt.Errorf("%s has %d columns, and the training table had %d; without a header they must be the same, "+
			"except that a table to predict from may leave out the targets", t.Source, len(t.Columns), s.Width)
	}
	number, err := strconv.Atoi(name)
	moved := number
	for _, target := range s.Targets {
		if place, _ := strconv.Atoi(target.Name); place < number {
			moved--
		}
	}
	return strconv.Itoa(moved), err
}

// encode standardises rows first to end−1 of the values that find returned.
func encode(columns []column, values [][]float64, first, end int) *mat.Dense {
	m := mat.NewDense(end-first, len(columns), nil)
	m.Apply(func(i, j int, _ float64) float64 { return columns[j].Apply(values[j][first+i]) }, m)
	return m
}

func (s schema) sample(t *table.Table, weights []float64) (regress.Sample, error) {
	x, err := s.find(t, s.Inputs)
	if err != nil {
		return regress.Sample{}, err
	}
	y, err := s.find(t, s.Targets)
	if err != nil {
		return regress.Sample{}, err
	}
	return regress.Sample{X: encode(s.Inputs, x, 0, t.Len()), Y: encode(s.Targets, y, 0, t.Len()), Weights: weights}, nil
}
