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
	if options.HeldOut != nil {
		return split, nil
	}
	if r.time != noColumn {
		plan.Folds = 1 // No network may learn from what comes after its held-out rows.
	}
	p, err := partitionRows(t, r, options.Seed, plan.Folds, plan.Share)
	if err != nil {
		return split, err
	}
	for fold := range p.Len() {
		split.Folds = append(split.Folds, p.Fold(fold))
	}
	if !plan.Rotates {
		split.Training = p.After(p.Len() - 1)
	}
	return split, nil
}

// partitionRows cuts up to that many folds, each with about a share of the rows.
// They are random rows, or whole groups, or the latest in time and then the ones before.
func partitionRows(t *table.Table, r roles, seed uint64, folds int, share float64) (estimator.Partition, error) {
	shuffled := estimator.Shuffled(t.Len(), seed)
	var ranks []float64
	var err error
	switch {
	case r.group != noColumn:
		ranks = groupRanks(t.Columns[r.group], shuffled)
	case r.time != noColumn:
		ranks, err = timeRanks(t, r.time)
	}
	if err != nil {
		return estimator.Partition{}, err
	}
	p, err := estimator.NewPartition(shuffled, ranks, folds, share)
	if err != nil {
		return p, fmt.Errorf("%s, column %q: %w", t.Source, t.Columns[max(r.group, r.time)].Name, err)
	}
	return p, nil
}

// groupRanks numbers the groups in the order in which the shuffled rows meet them.
func groupRanks(groups table.Column, shuffled []int) []float64 {
	rankOf := map[string]float64{}
	ranks := make([]float64, len(shuffled))
	for _, row := range shuffled {
		key := groups.Key(row)
		if _, met := rankOf[key]; !met {
			rankOf[key] = float64(len(rankOf))
		}
		ranks[row] = rankOf[key]
	}
	return ranks
}

// timeRanks puts the latest rows first.
func timeRanks(t *table.Table, column int) ([]float64, error) {
	var times []float64
	var err error
	if t.Columns[column].HoldsDates() {
		times, _, err = t.Days(column, table.AnyOrder)
	} else {
		times, err = t.Numbers(column)
	}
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
