package vvlib

import (
	"fmt"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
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
	inputs, err := m.description.Schema.InputValues(t)
	if err != nil {
		return nil, err
	}
	return m.surprises(t, inputs), nil
}

// surprises is Surprises for inputs that have been read already.
func (m *Model) surprises(t *table.Table, inputs encode.Values) (found []Surprise) {
	for i, values := range inputs {
		c := &m.description.Schema.Inputs[i]
		surprise := Surprise{Column: c.Name}
		for row, value := range values {
			what := surpriseOf(c, value)
			if what == "" {
				continue
			}
			if surprise.Rows == 0 {
				surprise.What, surprise.Place = what, t.Place(row)
			}
			surprise.Rows++
		}
		if surprise.Rows > 0 {
			found = append(found, surprise)
		}
	}
	return found
}

// slightlyBeyond is how far past its range a value may lie without a note, as a share of that range.
const slightlyBeyond = 0.02

func surpriseOf(c *encode.Column, value float64) string {
	missing := math.IsNaN(value)
	switch {
	case missing && c.Kind == encode.Category:
		return "a category that training did not have, or had too seldom to keep"
	case missing && !c.Flagged:
		return "a missing cell, as none was in training; it counts as the mean"
	case !missing && c.Kind != encode.Category && c.Std == 0 && value != c.Mean:
		return "a new value in a column that was constant in training; it has no effect"
	case c.Beyond(value) > slightlyBeyond:
		return "a value beyond the range of training; an ensemble's interval is wider by how much the input matters"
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
