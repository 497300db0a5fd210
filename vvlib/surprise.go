package vvlib

import (
	"fmt"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/table"
)

// Surprise is a kind of cell that a column never had in training. The model still
// predicts, and an ensemble widens a row that lacks an input by what that input explains.
type Surprise struct {
	Column string
	What   string
	Place  string // Of the first such cell.
	Rows   int
}

func (s Surprise) String() string {
	return fmt.Sprintf("%s, column %q: %s (%d such rows)", s.Place, s.Column, s.What, s.Rows)
}

// Surprises lists those of a table's inputs.
func (m *Model) Surprises(t *table.Table) ([]Surprise, error) {
	s := m.description.Schema
	inputs, err := s.find(t, s.Inputs)
	if err != nil {
		return nil, err
	}
	var found []Surprise
	for i, c := range s.Inputs {
		surprise := Surprise{Column: c.Name}
		for row, value := range inputs[i] {
			if what := c.surprise(value); what != "" {
				if surprise.Rows++; surprise.Rows == 1 {
					surprise.What, surprise.Place = what, t.Place(row)
				}
			}
		}
		if surprise.Rows > 0 {
			found = append(found, surprise)
		}
	}
	return found, nil
}

func (c column) surprise(value float64) string {
	switch {
	case c.Kind == categoryKind && math.IsNaN(value):
		return "a category that was rare or absent in training"
	case math.IsNaN(value) && !c.Flagged:
		return "a missing cell, as none was in training; it counts as the mean"
	case c.Kind != categoryKind && c.Std == 0 && !math.IsNaN(value) && value != c.Mean:
		return "a new value in a column that was constant in training; it has no effect"
	}
	return ""
}

// mergeSurprises adds those of a later block of rows.
func mergeSurprises(all, later []Surprise) []Surprise {
	for _, s := range later {
		if i := slices.IndexFunc(all, func(earlier Surprise) bool { return earlier.Column == s.Column }); i >= 0 {
			all[i].Rows += s.Rows
		} else {
			all = append(all, s)
		}
	}
	return all
}

// unexplained is the variance of a standardised target that comes from inputs
// which a row lacks, and which the networks never learned to do without.
func (s schema) unexplained(inputs [][]float64, row, target int) (variance float64) {
	for i := range s.Inputs {
		if c := &s.Inputs[i]; math.IsNaN(inputs[i][row]) && !c.Flagged && target < len(c.Effects) {
			variance += c.Effects[target]
		}
	}
	return variance
}
