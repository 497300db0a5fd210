package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
)

// callTime is how long one call should take, and so how soon a run notices
// that it is canceled. Results do not depend on how steps fall into calls.
// A call copies and checks every weight, so a large model takes longer ones.
func (p *phase) callTime() time.Duration {
	return 200*time.Millisecond + time.Duration(p.size)*400*time.Nanosecond
}

// run takes one model through the phase.
func (p *phase) run(ctx context.Context, job Job) (report Report, err error) {
	if job.Train.Len() == 0 || (p.problem.Score != nil && job.HeldOut.Len() == 0) {
		return Report{}, errors.New("training needs rows to train on, and held-out rows to score")
	}
	// Tensor accessors panic when a device fails.
	if failure := exceptions.TryCatch[error](func() {
		var r *run
		if r, err = p.start(job); err != nil {
			return
		}
		defer func() { bind.Release(collect(append(r.state.fields(), r.given.fields()...))) }()
		err = r.advance(ctx)
		if r.report.Stop != Diverged {
			err = cmp.Or(r.save(), err)
		}
		report = r.finish()
	}); failure != nil {
		return Report{}, failure
	}
	return report, err
}

// run is a job under way.
type run struct {
	*phase
	job    Job
	state  *carried[*tensors.Tensor]
	given  *given[*tensors.Tensor]
	feed   *feed
	report Report
	saved  time.Time
}

func (p *phase) start(job Job) (*run, error) {
	s := job.state
	if s.updates == nil {
		s.mean, s.square, s.updates = net.Weights{}, net.Weights{}, map[string]int{}
		s.noise = random.Source(job.Seed, "noise")
	}
	from, err := resume(job)
	if err != nil {
		return nil, err
	}
	weights := net.Weights{}
	maps.Copy(weights, s.Weights)
	s.Weights = weights
	for _, spec := range slices.Concat(p.trained, p.fixed) {
		if _, ok := weights[spec.Name]; !ok {
			weights[spec.Name] = spec.Initial(job.Seed, job.Inputs)
		}
	}

	r := &run{phase: p, job: job, state: newCarried[*tensors.Tensor](p), feed: newFeed(p, job)}
	r.report, r.saved = from.Report, time.Now()
	r.feed.skip(r.report.Steps)
	for i, spec := range p.trained {
		if _, ok := s.mean[spec.Name]; !ok {
			s.mean[spec.Name], s.square[spec.Name] = net.NewArray(spec.Dims...), net.NewArray(spec.Dims...)
		}
		resumed := func(saved net.Weights) *tensors.Tensor {
			if array, ok := saved[spec.Name]; ok {
				return array.Tensor()
			}
			return weights[spec.Name].Tensor()
		}
		r.state.weights[i], r.state.best[i] = weights[spec.Name].Tensor(), resumed(r.report.Weights)
		if r.state.average != nil {
			r.state.average[i] = resumed(from.Average)
		}
		r.state.mean[i], r.state.square[i] = s.mean[spec.Name].Tensor(), s.square[spec.Name].Tensor()
	}
	r.state.bestScore, r.state.stale = tensors.FromScalar(float32(r.report.Best.Score)), tensors.FromScalar(from.Stale)
	r.given = p.givenFor(job)
	return r, nil
}

func (p *phase) givenFor(job Job) *given[*tensors.Tensor] {
	heldOut := job.HeldOut
	if p.problem.Score == nil {
		heldOut = Data{Values: net.NewArray(1, p.problem.Columns)}
	}
	blocks, shares := inBlocks(heldOut, cmp.Or(p.problem.ScoreRows, heldOut.Len()))
	patience := int32(math.MaxInt32)
	if job.Patience > 0 {
		patience = int32(min(job.Patience, math.MaxInt32))
	}
	g := &given[*tensors.Tensor]{
		train: job.Train.Values.Tensor(), heldOut: blocks.Tensor(), heldOutWeights: shares.Tensor(),
		minDelta: tensors.FromScalar(float32(job.MinDelta)), patience: tensors.FromScalar(patience),
	}
	for _, spec := range p.fixed {
		g.fixed = append(g.fixed, job.state.Weights[spec.Name].Tensor())
	}
	return g
}

// inBlocks lays rows out as [blocks, columns, size], with each one's share of the
// total weight. The last block is filled up with rows of no share.
func inBlocks(d Data, size int) (blocks, shares net.Array) {
	n, columns, total := (d.Len()+size-1)/size, d.Values.Dims[1], 0.0
	blocks, shares = net.NewArray(n, columns, size), net.NewArray(n, size)
	for i := range d.Len() {
		total += float64(d.Weight(i))
	}
	for i := range shares.Values {
		if i < d.Len() {
			shares.Values[i] = float32(float64(d.Weight(i)) / total)
		}
		for j, value := range d.Values.Values[i%d.Len()*columns:][:columns] {
			blocks.Values[(i/size*columns+j)*size+i%size] = value
		}
	}
	return blocks, shares
}

func (r *run) advance(ctx context.Context) error {
	for count := 4; r.report.Stop == ""; {
		switch {
		case r.report.Steps >= r.job.Steps:
			r.report.Stop = StepLimit
		case ctx.Err() != nil:
			r.report.Stop = Canceled
			return context.Cause(ctx)
		default:
			began := time.Now()
			count = min(count, r.feed.capacity, r.job.Steps-r.report.Steps)
			if err := r.call(count); err != nil {
				return err
			}
			count = max(1, int(float64(count)*min(8, r.callTime().Seconds()/time.Since(began).Seconds())))
			if time.Since(r.saved) > checkpointEvery {
				if err := r.save(); err != nil {
					return err
				}
			}
			if r.job.Progress != nil {
				r.job.Progress(Progress{Step: r.report.Steps, Steps: r.job.Steps, BestScore: r.report.Best.Score})
			}
		}
	}
	if r.problem.Score != nil && math.IsInf(r.report.Best.Score, 0) {
		r.report.Stop = Diverged
		return fmt.Errorf("%w: no check of the held-out rows gave a finite score in %d steps", ErrDiverged, r.report.Steps)
	}
	return nil
}

// call runs up to count steps, and sets the reason if training must stop.
func (r *run) call(count int) error {
	steps := r.feed.next(r.report.Steps, count)
	defer bind.Release(collect(steps.fields()))
	var arguments []any
	for _, t := range collect(slices.Concat(r.state.fields(), r.given.fields(), steps.fields())) {
		arguments = append(arguments, t)
	}
	results, err := r.exec.Call(arguments...)
	if err != nil {
		return err
	}
	bind.Release(collect(r.state.fields()))
	var out outcome[*tensors.Tensor]
	assign(append(r.state.fields(), out.fields()...), results)
	defer bind.Release(collect(out.fields()))

	ends := r.feed.ends[:tensors.ToScalar[int32](out.stretches)]
	for i, score := range tensors.MustCopyFlatData[float32](out.scores)[:min(len(ends), r.feed.checks)] {
		r.report.Checks = append(r.report.Checks, Check{Step: r.report.Steps + int(ends[i]), Score: float64(score)})
	}
	taken := int(ends[len(ends)-1])
	r.report.Steps += taken
	r.feed.countUpdates(taken)

	stale := int(tensors.ToScalar[int32](r.state.stale))
	if stale < len(r.report.Checks) {
		r.report.Best = r.report.Checks[len(r.report.Checks)-1-stale]
	}
	if !tensors.ToScalar[bool](out.finite) {
		r.report.Stop = Diverged
		return fmt.Errorf("%w: the loss or its gradient was not finite by step %d", ErrDiverged, r.report.Steps)
	}
	if r.job.Patience > 0 && stale >= r.job.Patience {
		r.report.Stop = Converged
	}
	return nil
}

// finish brings the weights back from the backend.
func (r *run) finish() Report {
	s := r.job.state
	for i, spec := range r.trained {
		s.Weights[spec.Name] = bind.ArrayOf(r.state.weights[i])
		s.mean[spec.Name], s.square[spec.Name] = bind.ArrayOf(r.state.mean[i]), bind.ArrayOf(r.state.square[i])
	}
	r.report.Weights = maps.Clone(s.Weights)
	if r.report.Best.Step > 0 {
		for i, spec := range r.trained {
			r.report.Weights[spec.Name] = bind.ArrayOf(r.state.best[i])
		}
	}
	return r.report
}
