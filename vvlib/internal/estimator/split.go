package estimator

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/random"
)

// Split says what each row is for. It is made once, before anything is fitted.
type Split struct {
	// TableRows is the number of rows of the user's table. Any later ones are from a table of held-out rows.
	TableRows int
	// Training lists the rows that the encoders and some network learn from.
	Training []int
	// Folds are sets of held-out rows. A network that holds one out never learns from its rows.
	Folds [][]int
	// Units gives each row of the table the first row that it must stay with, such as the original
	// of a copy. It is nil if every row is free. Any further split of the training rows keeps to it.
	Units []int
}

// HeldOut is the number of rows in all folds.
func (s Split) HeldOut() (rows int) {
	for _, fold := range s.Folds {
		rows += len(fold)
	}
	return rows
}

// Partition puts rows in an order, and cuts folds from its start.
type Partition struct {
	order []int
	ends  []int // The place in order before which each fold ends.
}

// Shuffled is the order in which a seed deals rows out.
func Shuffled(rows int, seed uint64) []int { return random.Stream(seed, "table split").Perm(rows) }

// ErrOneRank reports rows that must all stay together.
var ErrOneRank = errors.New("every row has the same value, so none can be held out by it")

// NewPartition cuts up to that many folds from shuffled rows, each with about a share of them.
// Rows of low rank are held out first, and rows of one rank stay together. Without ranks, any cut will do.
func NewPartition(shuffled []int, ranks []float64, folds int, share float64) (Partition, error) {
	p := Partition{order: shuffled}
	rows := len(shuffled)
	if ranks != nil {
		slices.SortStableFunc(p.order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	}
	canCut := func(at int) bool {
		return ranks == nil || at == rows || ranks[p.order[at-1]] != ranks[p.order[at]]
	}
	for fold := 0; fold < folds && p.start(fold) < rows; fold++ {
		wanted := int(math.Round(float64(fold+1) * share * float64(rows)))
		end := min(rows, max(p.start(fold)+1, wanted))
		for !canCut(end) {
			end++
		}
		// Where the last rank holds nearly all the rows, the first fold stops short of it.
		for fold == 0 && end > 0 && (end == rows || !canCut(end)) {
			end--
		}
		if end == 0 {
			return p, ErrOneRank
		}
		p.ends = append(p.ends, end)
	}
	return p, nil
}

func (p Partition) start(fold int) int {
	if fold == 0 {
		return 0
	}
	return p.ends[fold-1]
}

// Len is the number of folds.
func (p Partition) Len() int { return len(p.ends) }

// Fold lists the rows of a fold.
func (p Partition) Fold(fold int) []int { return p.order[p.start(fold):p.ends[fold]] }

// Before lists the rows of the earlier folds.
func (p Partition) Before(fold int) []int { return p.order[:p.start(fold)] }

// After lists the rows of the later folds, and those of none.
func (p Partition) After(fold int) []int { return p.order[p.ends[fold]:] }
