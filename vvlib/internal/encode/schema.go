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
	// Time and Group name the inputs that order the rows of a forecast and part them into series. Each may be "".
	Time  string `json:"time,omitempty"`
	Group string `json:"group,omitempty"`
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
		if !slices.Contains([]string{Number, Date, TimeOfDay, Category}, c.Kind) {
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
	names := columns.Names()
	if s.Width == 0 {
		return t.Find(names...)
	}
	indices := make([]int, len(names))
	for i, name := range names {
		var err error
		indices[i], err = s.placeIn(t, name)
		if err != nil {
			return nil, err
		}
	}
	return indices, nil
}

// placeIn finds a column that is known only by its number, whatever a new table calls it.
// It moves up in a table that leaves the targets out.
func (s Schema) placeIn(t *table.Table, name string) (int, error) {
	number, err := strconv.Atoi(name)
	if err != nil || number < 1 || number > s.Width {
		return 0, ErrDamaged
	}
	if len(t.Columns) == s.Width {
		return number - 1, nil
	}
	isTarget := s.Targets.Index(name) >= 0
	if isTarget || len(t.Columns) != s.Width-len(s.Targets) {
		if t.HasHeader { // It may name the columns by their numbers.
			return t.Index(name)
		}
		return 0, fmt.Errorf("%s has %d columns, and the training table had %d; without a header they must be "+
			"the same, except that a table to predict from may leave out the targets", t.Source, len(t.Columns), s.Width)
	}
	place := number - 1
	for _, target := range s.Targets {
		if earlier, _ := strconv.Atoi(target.Name); earlier < number {
			place--
		}
	}
	return min(place, len(t.Columns)-1), nil
}

// Labelled keeps the rows that have every target, of which there must be some.
func (s Schema) Labelled(t *table.Table) (*table.Table, error) {
	targets, err := s.TargetValues(t)
	if err != nil {
		return nil, err
	}
	t = t.Where(targets.Complete)
	if t.Len() == 0 {
		return nil, fmt.Errorf("%s has no rows with a target to check", t.Source)
	}
	return t, nil
}
