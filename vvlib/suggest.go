package vvlib

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// MaxSuggestions is the most rows that Suggest chooses at once.
const MaxSuggestions = 1000

// Suggest chooses n rows of a table, by their index, whose targets are most worth
// measuring next. The best comes first.
//
// A row's worth is the ensemble's own variance there, or a single network's whole
// variance, summed over the standardised targets. It is multiplied by the row's
// distance from those already chosen, so that one batch does not ask one question n times.
func (m *Model) Suggest(t *table.Table, n int) ([]int, error) {
	if n < 1 || n > min(t.Len(), MaxSuggestions) {
		return nil, fmt.Errorf("%s has %d rows; from 1 to %d can be suggested, not %d", t.Source, t.Len(), min(t.Len(), MaxSuggestions), n)
	}
	s, doubt := m.description.Schema, make([]float64, t.Len())
	err := m.each(t, func(i int, row []predictive.Distribution) {
		for j, d := range row {
			variance := d.Variance()
			if e, ok := d.(predictive.Ensemble); ok {
				variance = e.ModelVariance
			}
			doubt[i] += variance / (s.Targets[j].Std * s.Targets[j].Std)
		}
	})
	if err != nil {
		return nil, err
	}
	inputs, err := s.InputValues(t)
	if err != nil {
		return nil, err
	}
	x, worth, apart := s.Inputs.Encode(inputs), slices.Clone(doubt), slices.Repeat([]float64{math.Inf(1)}, t.Len())
	var chosen []int
	for len(chosen) < n {
		best := floats.MaxIdx(worth)
		chosen, worth[best] = append(chosen, best), -1
		for i := range worth {
			if worth[i] >= 0 {
				apart[i] = min(apart[i], floats.Distance(x.RawRowView(i), x.RawRowView(best), 1))
				worth[i] = doubt[i] * apart[i]
			}
		}
	}
	return chosen, nil
}
