// Package encode turns a table's columns into numbers, in two steps. Cells become
// Values, one for each column and row. Values become the features that a network takes.
package encode

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/vv/vv/vvlib/table"
)

// Schema holds the encoders of a model.
type Schema struct {
	Inputs  Columns `json:"inputs"`
	Targets Columns `json:"targets"`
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

// ErrDamaged reports a stored model whose parts contradict each other.
var ErrDamaged = errors.New("the model is damaged: its parts do not agree")

// Validate checks a schema that was read from a file.
func (s Schema) Validate() error {
	for _, c := range slices.Concat(s.Inputs, s.Targets) {
		if c.Kind != Number && c.Kind != Date && c.Kind != Category {
			return errors.New("the model needs a later release of vv")
		}
	}
	unsound := func(c Column) bool { return c.Kind != Number || c.Std <= 0 || c.Numbers()+c.Flags() != 1 }
	if len(s.Inputs) == 0 || len(s.Targets) == 0 || slices.ContainsFunc(s.Targets, unsound) {
		return ErrDamaged
	}
	return nil
}

// InputValues finds the inputs in a table by name, and reads them.
func (s Schema) InputValues(t *table.Table) (Values, error) { return s.values(t, s.Inputs) }

// TargetValues finds the targets in a table by name, and reads them.
func (s Schema) TargetValues(t *table.Table) (Values, error) { return s.values(t, s.Targets) }

func (s Schema) values(t *table.Table, columns Columns) (Values, error) {
	indices, err := s.Find(t, columns)
	if err != nil {
		return nil, err
	}
	values := make(Values, len(columns))
	for i, j := range indices {
		values[i], err = columns[i].values(t, j)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Find returns the index of each column in a table.
func (s Schema) Find(t *table.Table, columns Columns) ([]int, error) {
	indices := make([]int, len(columns))
	for i := range columns {
		name, err := s.nameIn(t, columns[i].Name)
		if err != nil {
			return nil, err
		}
		indices[i], err = t.Index(name)
		if err != nil {
			return nil, err
		}
	}
	return indices, nil
}

// nameIn allows for columns that are known only by their number: they move up
// in a table that leaves the targets out.
func (s Schema) nameIn(t *table.Table, name string) (string, error) {
	if s.Width == 0 || t.HasHeader || len(t.Columns) == s.Width {
		return name, nil
	}
	isTarget := s.Targets.Index(name) >= 0
	if isTarget || len(t.Columns) != s.Width-len(s.Targets) {
		return "", fmt.Errorf("%s has %d columns, and the training table had %d; without a header they must be "+
			"the same, except that a table to predict from may leave out the targets", t.Source, len(t.Columns), s.Width)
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

// Labelled keeps the rows that have every target, of which there must be some.
func (s Schema) Labelled(t *table.Table) (*table.Table, error) {
	targets, err := s.Find(t, s.Targets)
	if err != nil {
		return nil, err
	}
	t, err = WithTargets(t, targets)
	if err == nil && t.Len() == 0 {
		err = fmt.Errorf("%s has no rows with a target to check", t.Source)
	}
	return t, err
}

// WithTargets keeps the rows that have a number in each of the given columns. Text there is an error.
func WithTargets(t *table.Table, targets []int) (*table.Table, error) {
	for _, j := range targets {
		if _, err := t.NumbersOrMissing(j); err != nil {
			return nil, err
		}
	}
	return t.Where(func(row int) bool {
		return !slices.ContainsFunc(targets, func(j int) bool { return t.Columns[j].Missing(row) })
	}), nil
}
