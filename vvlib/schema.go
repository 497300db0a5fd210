package vvlib

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
)

// maxEncoded is the most values that a table may have once its categories are spelt out.
const maxEncoded = 250_000_000

// schema is how a table becomes numbers for the networks. A row has the numbers
// of all inputs, and then their flags.
type schema struct {
	Inputs  []column `json:"inputs"`
	Targets []column `json:"targets"`
	// Width is the number of columns of a training table that had no header.
	Width int `json:"width,omitempty"`
	// Readings says how each column that could be an input was read.
	Readings []Reading `json:"readings,omitempty"`
}

// Reading says how a fit read a column, in words such as "4 categories".
type Reading struct {
	Column string `json:"column"`
	As     string `json:"as"`
}

// learnSchema measures the columns on the training rows.
func learnSchema(t *table.Table, r roles, weights []float64, scaleOf scaleFunc) (s schema, err error) {
	if !t.HasHeader {
		s.Width = len(t.Columns)
	}
	for _, j := range r.targets {
		c := column{Name: t.Columns[j].Name, Kind: numberKind, Scale: scaleOf(t.Columns[j].Numbers, weights)}
		if c.Std == 0 {
			return s, fmt.Errorf("%s, column %q: the target is %g in every training row, so there is nothing to learn", t.Source, c.Name, c.Mean)
		} else if !(c.Std < math.Inf(1)) {
			return s, fmt.Errorf("%s, column %q: the values are too large to standardise", t.Source, c.Name)
		}
		s.Targets = append(s.Targets, c)
	}
	for _, j := range r.inputs {
		c, reading, err := learnColumn(t, j, weights, scaleOf)
		if err != nil {
			return s, err
		}
		if s.Readings = append(s.Readings, Reading{c.Name, reading}); c.Kind != "" {
			s.Inputs = append(s.Inputs, c)
		}
	}
	switch {
	case len(s.Inputs) == 0:
		return s, fmt.Errorf("%s has no column left to predict from", t.Source)
	case s.features() > 2*table.MaxColumns || s.features()*t.Len() > maxEncoded:
		return s, fmt.Errorf("%s has %d rows of %d inputs, counting each category as one; the limits are %d inputs and %d values",
			t.Source, t.Len(), s.features(), 2*table.MaxColumns, maxEncoded)
	}
	return s, nil
}

func (s schema) numbers() (n int) {
	for _, c := range s.Inputs {
		n += c.numbers()
	}
	return n
}

func (s schema) features() int {
	n := s.numbers()
	for _, c := range s.Inputs {
		n += c.flags()
	}
	return n
}

// eachInput visits the inputs, with the places in a row of their first number and first flag.
func (s schema) eachInput(visit func(i int, c column, number, flag int)) {
	number, flag := 0, s.numbers()
	for i, c := range s.Inputs {
		visit(i, c, number, flag)
		number, flag = number+c.numbers(), flag+c.flags()
	}
}

// indices finds columns by name.
func (s schema) indices(t *table.Table, columns []column) ([]int, error) {
	indices := make([]int, len(columns))
	for i, c := range columns {
		name, err := s.nameIn(t, c.Name)
		if err == nil {
			indices[i], err = t.Index(name)
		}
		if err != nil {
			return nil, err
		}
	}
	return indices, nil
}

// find returns the values of each column.
func (s schema) find(t *table.Table, columns []column) ([][]float64, error) {
	indices, err := s.indices(t, columns)
	values := make([][]float64, len(columns))
	for i := 0; err == nil && i < len(columns); i++ {
		values[i], err = columns[i].values(t, indices[i])
	}
	return values, err
}

// labelled keeps the rows that have every target, of which there must be some.
func (s schema) labelled(t *table.Table) (*table.Table, error) {
	targets, err := s.indices(t, s.Targets)
	if err != nil {
		return nil, err
	}
	if t, err = labelled(t, targets); err == nil && t.Len() == 0 {
		err = fmt.Errorf("%s has no rows with a target to check", t.Source)
	}
	return t, err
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

// encode takes rows first to end−1 of the inputs' values.
func (s schema) encode(values [][]float64, first, end int) *mat.Dense {
	m := mat.NewDense(end-first, s.features(), nil)
	s.eachInput(func(i int, c column, number, flag int) {
		for row, value := range values[i][first:end] {
			features := m.RawRowView(row)
			c.encode(value, features[number:], features[flag:])
		}
	})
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
	return regress.Sample{X: s.encode(x, 0, t.Len()), Y: schema{Inputs: s.Targets}.encode(y, 0, t.Len()), Weights: weights}, nil
}
