package vvlib

import (
	"hash/maphash"
	"math"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/table"
)

// originals gives each row the first row of which it is a copy, which may be itself. It is nil if there are no
// copies. A network that trained on one copy would seem to predict another perfectly.
//
// Where inputs and targets take few values, rows are equal by chance. Holding all of those out together would
// hide one outcome of their inputs from training. So equal rows are copies only if they are few, and either
// their inputs never have another outcome or their outcome is rare elsewhere.
func originals(t *table.Table, r roles) []int {
	const mostShare, mostElsewhere = 0.05, 3
	var columns []int
	for _, j := range r.inputs {
		if !encode.OnlyNamesRows(t, j) {
			columns = append(columns, j)
		}
	}
	inputs, targets := hashRows(t, columns), hashRows(t, r.targets)
	sameInputs := countHashes(inputs)
	if len(sameInputs) == t.Len() {
		return nil
	}
	whole := make([]uint64, t.Len())
	for row := range whole {
		whole[row] = mixHashes(inputs[row], targets[row])
	}
	sameTargets, same := countHashes(targets), countHashes(whole)

	firsts, firstOf := make([]int, t.Len()), map[uint64]int{}
	found := false
	for row, hash := range whole {
		firsts[row] = row
		equal := same[hash]
		few := equal <= max(2, int(mostShare*float64(t.Len())))
		elsewhere := sameTargets[targets[row]] - equal
		beyondChance := equal == sameInputs[inputs[row]] || elsewhere < min(equal, mostElsewhere)
		if equal == 1 || !few || !beyondChance {
			continue
		}
		if first, seen := firstOf[hash]; seen {
			firsts[row], found = first, true
		} else {
			firstOf[hash] = row
		}
	}
	if !found {
		return nil
	}
	return firsts
}

var hashSeed = maphash.MakeSeed()

func mixHashes(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }

// hashRows is equal for rows whose cells in the given columns are equal.
func hashRows(t *table.Table, columns []int) []uint64 {
	hashes := make([]uint64, t.Len())
	for _, j := range columns {
		column := &t.Columns[j]
		for row, number := range column.Numbers {
			cell := math.Float64bits(number)
			if math.IsNaN(number) {
				cell = maphash.String(hashSeed, column.Text(row))
			}
			hashes[row] = mixHashes(hashes[row], cell)
		}
	}
	return hashes
}

func countHashes(hashes []uint64) map[uint64]int {
	counts := make(map[uint64]int, len(hashes))
	for _, hash := range hashes {
		counts[hash]++
	}
	return counts
}
