package train

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/net"
)

// withInitial adds the weights that have no value yet. Some take long, such as centres
// from k-means, so a canceled job returns at once and leaves them to end unseen.
func (p *phase) withInitial(ctx context.Context, job Job, given net.Weights) (net.Weights, error) {
	weights := net.Weights{}
	maps.Copy(weights, given)
	return parallel.UnlessCanceled(ctx, func() (net.Weights, error) {
		err := exceptions.TryCatch[error](func() {
			for _, spec := range slices.Concat(p.trained, p.fixed) {
				if _, ok := weights[spec.Name]; !ok && ctx.Err() == nil {
					weights[spec.Name] = spec.Initial(job.Seed, job.Inputs)
				}
			}
		})
		return weights, cmp.Or(err, context.Cause(ctx))
	})
}

// start puts a job on the device.
func (p *phase) start(job Job, from checkpoint) *run {
	r := &run{phase: p, job: job, lane: newLane[*tensors.Tensor](p), feed: newFeed(p, job.Fill), at: from}
	r.feed.skip(from.Report.Steps)
	tensor := func(a net.Array) *tensors.Tensor { return bind.Tensor(p.device, a.Values, a.Dims...) }

	state := &r.lane.state
	for i, spec := range p.trained {
		weights, zeros := from.Learnt.Weights[spec.Name], net.NewArray(spec.Dims...)
		savedOr := func(saved net.Weights, otherwise net.Array) *tensors.Tensor {
			if array, ok := saved[spec.Name]; ok {
				return tensor(array)
			}
			return tensor(otherwise)
		}
		state.weights[i] = tensor(weights)
		state.sums[i] = savedOr(from.Learnt.Sums, zeros)
		state.squares[i] = savedOr(from.Learnt.Squares, zeros)
		if state.best != nil {
			state.best[i] = savedOr(from.Report.Weights, weights)
		}
		if state.average != nil {
			state.average[i] = savedOr(from.Average, weights)
		}
	}
	state.bestScore = bind.Tensor(p.device, []float32{float32(from.Report.Best.Score)})
	state.stale = bind.Tensor(p.device, []int32{from.Stale})

	given, heldOut := &r.lane.job, job.HeldOut
	for i, spec := range p.fixed {
		given.fixed[i] = tensor(from.Learnt.Weights[spec.Name])
	}
	given.whitening = p.savedWhitening(from.Whitening)
	if p.problem.Score == nil {
		heldOut = Data{Values: net.NewArray(1, p.problem.Columns)}
	}
	blocks, shares := heldOut.inBlocks(cmp.Or(p.problem.ScoreRows, heldOut.Len()))
	given.heldOut, given.heldOutWeights = tensor(blocks), tensor(shares)
	given.minDelta = bind.Tensor(p.device, []float32{float32(job.MinDelta)})
	given.patience = bind.Tensor(p.device, []int32{int32(job.patience())})
	given.train, r.returnTrain = job.Train.on(p.device)

	r.convoy = p.join(*given)
	return r
}

// patience is the job's, as a count that is never 0.
func (j Job) patience() int {
	if j.Patience <= 0 {
		return never
	}
	return min(j.Patience, never)
}
