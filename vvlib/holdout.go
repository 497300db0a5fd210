package vvlib

import (
	"fmt"
	"math"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/table"
)

func consecutive(first, count int) []int { return xslices.Iota(first, count) }

// splitRows carries out an estimator's plan. With a held-out table of the user's, it holds out no rows.
func splitRows(t *table.Table, r roles, plan estimator.Plan, options Options) (estimator.Split, error) {
	split := estimator.Split{TableRows: t.Len(), Training: consecutive(0, t.Len())}
	copies := originals(t, r)
	split.Units = unitsOf(t, r, copies)
	if options.HeldOut != nil {
		return split, nil
	}
	p, err := partitionUnits(t, r, split.Units, options.Seed, plan.Folds, plan.Share)
	if err != nil {
		return split, err
	}
	distinct := 0
	for fold := range p.Len() {
		split.Folds = append(split.Folds, p.Fold(fold))
		for _, row := range p.Fold(fold) {
			if copies == nil || copies[row] == row {
				distinct++
			}
		}
	}
	if distinct < plan.LeastHeldOut {
		return split, tooFewHeldOut(t, distinct, plan)
	}
	if !plan.Rotates {
		split.Training = p.After(p.Len() - 1)
	}
	return split, nil
}

func tooFewHeldOut(t *table.Table, rows int, plan estimator.Plan) error {
	return fmt.Errorf("%s gives %d distinct held-out rows, and calibration needs at least %d",
		t.Source, rows, plan.LeastHeldOut)
}

// unitsOf gives each row the first row that it must stay with: that of its group, or its original.
// It is nil if every row is free. The groups of a forecast are its series, and are split by time.
func unitsOf(t *table.Table, r roles, copies []int) []int {
	if r.group == noColumn || r.time != noColumn {
		return copies
	}
	units, firstOf := make([]int, t.Len()), map[string]int{}
	for row, key := range t.Keys(r.group, t.Format(r.group)) {
		if _, met := firstOf[key]; !met {
			firstOf[key] = row
		}
		units[row] = firstOf[key]
	}
	return units
}

// partitionRows cuts up to that many folds, each with about a share of the rows.
// They are random rows with their copies, or whole groups, or the latest in time and then the ones before.
func partitionRows(t *table.Table, r roles, seed uint64, folds int, share float64) (estimator.Partition, error) {
	return partitionUnits(t, r, unitsOf(t, r, originals(t, r)), seed, folds, share)
}

func partitionUnits(
	t *table.Table, r roles, units []int, seed uint64, folds int, share float64,
) (p estimator.Partition, err error) {
	shuffled := estimator.Shuffled(t.Len(), seed)
	ranks, column := unitRanks(units, shuffled), r.group
	if r.time != noColumn {
		column = r.time
		ranks, err = timeRanks(t, r.time)
		if err != nil {
			return p, err
		}
	}
	p, err = estimator.NewPartition(shuffled, ranks, folds, share)
	if err != nil { // Copies are never that many, so a column is the cause.
		return p, fmt.Errorf("%s, column %q: %w", t.Source, t.Columns[column].Name, err)
	}
	return p, nil
}

// unitRanks puts the units in a random order: each has the place of its first row among the shuffled ones.
func unitRanks(units, shuffled []int) []float64 {
	if units == nil {
		return nil
	}
	places := make([]float64, len(shuffled))
	for place, row := range shuffled {
		places[row] = float64(place)
	}
	return xslices.Map(units, func(first int) float64 { return places[first] })
}

// timeRanks puts the latest rows first.
func timeRanks(t *table.Table, column int) ([]float64, error) {
	format := t.Format(column)
	if format.Kind == table.Category {
		format.Kind = table.Number // For the error that names the first cell of text.
	}
	times, err := t.Values(column, format)
	if err != nil {
		return nil, err
	}
	ranks := make([]float64, len(times))
	for row, time := range times {
		if math.IsNaN(time) {
			return nil, t.NotANumber(row, column)
		}
		ranks[row] = -time
	}
	return ranks, nil
}
