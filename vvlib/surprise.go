package vvlib

import (
	"fmt"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/table"
)

// Surprise is a kind of cell that a column never had in training. The model still
// predicts, and an ensemble widens a row that lacks an input, or leaves its range, by what that input explains.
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
		surprise := Surprise{Column: m.description.Schema.Inputs[i].Name}
		for row, value := range values {
			what := m.surpriseOf(i, value)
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

func (m *Model) surpriseOf(input int, value float64) string {
	c := &m.description.Schema.Inputs[input]
	missing := math.IsNaN(value)
	switch {
	case missing && c.Kind == encode.Category:
		return "a category that training did not have, or had too seldom to keep"
	case missing && !c.Flagged:
		return "a missing cell, as none was in training; it counts as the mean"
	case !missing && c.Kind != encode.Category && c.Std == 0 && value != c.Mean:
		return "a new value in a column that was constant in training; it has no effect"
	case c.Beyond(value) > 0 && m.widens(input, value):
		return "a value beyond the range of training, which widens the interval"
	}
	return ""
}

func (m *Model) widens(input int, value float64) bool {
	wary, ok := m.predictor.(estimator.Extrapolator)
	return ok && wary.Widens(input, value)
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
