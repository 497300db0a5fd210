package vvlib

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// mostSuggestions bounds one call, whose time grows with it and with the rows.
const mostSuggestions = 1000

// Suggest chooses n rows of a table, by their index, whose targets are most worth
// measuring next. The best comes first, and n is at most 1,000.
//
// A row's worth is the ensemble's own variance there, or a single network's whole
// variance, summed over the standardised targets. It is multiplied by the row's
// distance from those already chosen, so that one batch does not ask one question n times.
func (m *Model) Suggest(t *table.Table, n int) ([]int, error) {
	return m.SuggestContext(context.Background(), t, n)
}

// SuggestContext is Suggest, and stops when the context ends.
func (m *Model) SuggestContext(ctx context.Context, t *table.Table, n int) ([]int, error) {
	if most := min(t.Len(), mostSuggestions); n < 1 || n > most {
		return nil, fmt.Errorf("%s has %d rows; from 1 to %d can be suggested, not %d", t.Source, t.Len(), most, n)
	}
	inputs, err := m.description.Schema.InputValues(t)
	if err != nil {
		return nil, err
	}
	var doubts []float64
	err = m.predictBlocks(ctx, t, inputs, func(_ int, block predictions) {
		for _, row := range block {
			doubts = append(doubts, m.doubt(row))
		}
	})
	if err != nil {
		return nil, err
	}
	return chooseApart(ctx, doubts, m.description.Schema.Inputs, inputs, n)
}

// doubt is the variance that more rows could remove, summed over the standardised targets.
func (m *Model) doubt(row []predictive.Distribution) (total float64) {
	for target, d := range row {
		variance := d.Variance()
		if e, ok := d.(predictive.Ensemble); ok {
			variance = e.ModelVariance
		}
		std := m.description.Schema.Targets[target].Std
		total += variance / (std * std)
	}
	return total
}

// chooseApart greedily takes the row with the greatest product of its doubt and its distance from those taken.
func chooseApart(
	ctx context.Context, doubts []float64, columns encode.Columns, inputs encode.Values, n int,
) ([]int, error) {
	const taken = -1 // Less than any worth.
	worth := slices.Clone(doubts)
	nearest := slices.Repeat([]float64{math.Inf(1)}, len(doubts))
	var chosen []int
	for len(chosen) < n {
		best := floats.MaxIdx(worth)
		chosen = append(chosen, best)
		worth[best] = taken
		err := parallel.Chunks(len(worth), blockRows, func(first, end int) error {
			distances := make([]float64, end-first)
			for i, cells := range inputs {
				addDistances(distances, &columns[i], cells[first:end], cells[best])
			}
			for row := first; row < end; row++ {
				if worth[row] != taken {
					nearest[row] = min(nearest[row], distances[row-first])
					worth[row] = doubts[row] * nearest[row]
				}
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

// addDistances adds how far each cell is from another, in stds of the column. Two categories
// are as far apart as their flags are, and so are a number and a missing cell.
func addDistances(distances []float64, c *encode.Column, cells []float64, other float64) {
	const unlike = 2
	for row, cell := range cells {
		gap := math.Abs(cell - other)
		switch {
		case gap > 0 && c.Kind != encode.Category && c.Std > 0:
			distances[row] += gap / c.Std
		case gap > 0 && c.Kind == encode.Category, math.IsNaN(cell) != math.IsNaN(other):
			distances[row] += unlike
		}
	}
}
