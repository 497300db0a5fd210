package vvlib

import (
	"context"
	"fmt"

	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// FromSlices makes a table of the rows of x, in columns x1, x2, …, and of one
// slice for each target. One target is named y, and several y1, y2, ….
func FromSlices(x [][]float64, targets ...[]float64) (*table.Table, error) {
	var names []string
	if len(x) > 0 {
		for j := range x[0] {
			names = append(names, fmt.Sprint("x", j+1))
		}
	}
	t, err := fromRows(names, x)
	if err != nil {
		return nil, err
	}
	for j, values := range targets {
		name := "y"
		if len(targets) > 1 {
			name = fmt.Sprint("y", j+1)
		}
		t.Columns = append(t.Columns, table.Column{Name: name, Numbers: values})
	}
	return table.New(t.Source, t.Columns...)
}

// FitSlices is Fit for rows x and one target y, so options need no Targets.
// For several targets, pass Fit the table of FromSlices.
func FitSlices(ctx context.Context, x [][]float64, y []float64, options Options) (*Model, error) {
	t, err := FromSlices(x, y)
	if err != nil {
		return nil, err
	}
	options.Targets = []string{"y"}
	return Fit(ctx, t, options)
}

// PredictSlices is Predict for rows that hold the model's Inputs, in that order.
func (m *Model) PredictSlices(x [][]float64) ([][]predictive.Distribution, error) {
	t, err := fromRows(m.Inputs(), x)
	if err != nil {
		return nil, err
	}
	return m.Predict(t)
}

// fromRows makes a table of rows of numbers, one for each name.
func fromRows(names []string, rows [][]float64) (*table.Table, error) {
	const source = "the data"
	columns := make([]table.Column, len(names))
	for j, name := range names {
		columns[j] = table.Column{Name: name, Numbers: make([]float64, len(rows))}
	}
	for i, row := range rows {
		if len(row) != len(names) {
			return nil, fmt.Errorf("%s, row %d: expected %d values, found %d", source, i+1, len(names), len(row))
		}
		for j, value := range row {
			columns[j].Numbers[i] = value
		}
	}
	return table.New(source, columns...)
}
