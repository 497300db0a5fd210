package vvlib

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/table"
)

// partition puts rows in an order, and cuts folds from its start.
type partition struct {
	order []int
	ends  []int
}

func (p partition) start(fold int) int {
	if fold == 0 {
		return 0
	}
	return p.ends[fold-1]
}

func (p partition) fold(f int) []int { return p.order[p.start(f):p.ends[f]] }

func (p partition) before(f int) []int { return p.order[:p.start(f)] }
func (p partition) after(f int) []int  { return p.order[p.ends[f]:] }

// partitionRows cuts up to that many folds, each with about a share of the rows.
// They are random rows, or whole groups, or the latest in time and then the ones before.
func partitionRows(t *table.Table, r roles, seed uint64, folds int, share float64) (partition, error) {
	p := partition{order: random.Stream(seed, "table split").Perm(t.Len())}
	ranks, err := ranksOf(t, r, p.order)
	if err != nil {
		return p, err
	}
	if ranks != nil {
		slices.SortStableFunc(p.order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	}
	canCut := func(at int) bool { return ranks == nil || at == t.Len() || ranks[p.order[at-1]] != ranks[p.order[at]] }
	for f := 0; f < folds && p.start(f) < t.Len(); f++ {
		end := min(t.Len(), max(p.start(f)+1, int(math.Round(float64(f+1)*share*float64(t.Len())))))
		for !canCut(end) {
			end++
		}
		for f == 0 && end > 0 && (end == t.Len() || !canCut(end)) { // The last group holds nearly all the rows.
			end--
		}
		if end == 0 {
			return p, fmt.Errorf("%s, column %q: every row has the same value, so none can be held out by it", t.Source, t.Columns[max(r.group, r.time)].Name)
		}
		p.ends = append(p.ends, end)
	}
	return p, nil
}

// ranksOf gives rows that stay together the same rank, and is nil if none do.
func ranksOf(t *table.Table, r roles, shuffled []int) (ranks []float64, err error) {
	switch {
	case r.group >= 0:
		first := map[string]int{}
		for _, row := range shuffled {
			if key := t.Columns[r.group].Key(row); first[key] == 0 {
				first[key] = len(first) + 1
			}
		}
		for row := range t.Len() {
			ranks = append(ranks, float64(first[t.Columns[r.group].Key(row)]))
		}
	case r.time >= 0:
		var times []float64
		if t.Columns[r.time].HoldsDates() {
			times, _, err = t.Days(r.time, table.AnyOrder)
		} else {
			times, err = t.Numbers(r.time)
		}
		for row, time := range times {
			if ranks = append(ranks, -time); math.IsNaN(time) {
				return nil, t.NotANumber(row, r.time)
			}
		}
	}
	return ranks, err
}
