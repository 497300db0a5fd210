package regress

import (
	"context"
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// lossFunc gives the loss of each row, from the batch's x [inputs, rows] and y [targets, rows].
type lossFunc func(s net.Scope, x, y *Node, batch *train.Batch) *Node

func (d design) problem(batchRows int, loss lossFunc) train.Problem {
	return train.Problem{
		Columns: d.Inputs + d.Targets, BatchRows: batchRows,
		Epsilon: 1e-7, // That of Keras, in which the paper was written.
		Loss: func(s net.Scope, batch *train.Batch) *Node {
			x, y := d.split(batch.Rows)
			return loss(s, x, y, batch)
		},
	}
}

// score is the held-out log likelihood, or nil where training does not stop early.
func (d design) score(l learner) func(net.Scope, *Node) *Node {
	if d.Patience == 0 {
		return nil
	}
	return func(s net.Scope, rows *Node) *Node {
		x, y := d.split(rows)
		return ReduceSum(l.predict(s, x).LogProb(y), 0)
	}
}

// batchRows is the size of an ordinary batch. A small table is padded rather than left ragged.
func (d design) batchRows() int { return min(d.Batch, wholeTiles(d.Rows)) }

// wholeTiles rounds a number of rows up to what the Go backend's kernels take at a time.
func wholeTiles(rows int) int {
	const tile = 16
	return (rows + tile - 1) / tile * tile
}

// epochs is the single phase of most methods: shuffled batches, and a check after each epoch.
func (d design) epochs(l learner, loss lossFunc) []phase {
	problem := d.problem(d.batchRows(), loss)
	problem.Score = d.score(l)
	return []phase{{problem, func(_ context.Context, run Run, data train.Data) (course, error) {
		batches := schedule.NewEpochs(data, random.Stream(run.Seed, "batches"))
		perEpoch := schedule.BatchesPerEpoch(data.Len(), problem.BatchRows)
		epochs := max(1, int(math.Round(float64(d.Steps)/float64(perEpoch))))
		return course{epochs * perEpoch, func(_ int, step *train.Step) {
			batches.Fill(step)
			step.Rates[0] = d.Rate
		}}, nil
	}}}
}

// likelihood trains a learner on its own predictive density.
func (d design) likelihood(l learner) []phase {
	return d.epochs(l, func(s net.Scope, x, y *Node, _ *train.Batch) *Node {
		return Neg(ReduceSum(l.predict(s, x).LogProb(y), 0))
	})
}
