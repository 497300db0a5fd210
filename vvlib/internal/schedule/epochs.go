// Package schedule has the parts from which models fill in their steps: batches, learning rates and checks.
package schedule

import (
	"math/rand/v2"
	"slices"

	"github.com/vv/vv/vvlib/train"
)

// Epochs deals out rows in a new order each epoch, and keeps the short last batch.
type Epochs struct {
	data  train.Data
	rng   *rand.Rand
	order []int32
	next  int
}

// NewEpochs starts at the beginning of an epoch.
func NewEpochs(data train.Data, rng *rand.Rand) *Epochs {
	order := make([]int32, data.Len())
	for i := range order {
		order[i] = int32(i)
	}
	return &Epochs{data: data, rng: rng, order: order}
}

// Without leaves rows out of every epoch. Call it before the first Fill.
func (e *Epochs) Without(rows []int) *Epochs {
	for _, row := range rows {
		e.order[row] = -1
	}
	e.order = slices.DeleteFunc(e.order, func(row int32) bool { return row < 0 })
	return e
}

// Fill gives the step the next batch, weighted for its mean loss, and asks for
// a check if the batch ends an epoch. It returns the number of rows.
func (e *Epochs) Fill(step *train.Step) int {
	if e.next == 0 {
		e.rng.Shuffle(len(e.order), func(i, j int) { e.order[i], e.order[j] = e.order[j], e.order[i] })
	}
	n := copy(step.Rows, e.order[e.next:])
	for i, row := range step.Rows[:n] {
		step.Weights[i] = e.data.Weight(int(row)) / float32(n)
	}
	e.next = (e.next + n) % len(e.order)
	step.Check = e.next == 0
	return n
}

// BatchesPerEpoch is ⌈rows/batchRows⌉.
func BatchesPerEpoch(rows, batchRows int) int { return (rows + batchRows - 1) / batchRows }
