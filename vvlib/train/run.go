package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"time"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/net"
)

// run is a job under way in one phase.
type run struct {
	*phase
	job         Job
	lane        *lane[*tensors.Tensor]
	returnTrain func()
	feed        *feed
	convoy      *convoy
	// at is where the run stands. Its arrays are only brought up to date by download.
	at checkpoint
	// abandoned, if not nil, will have the reply to a call that the run did not wait for.
	abandoned <-chan reply
}

// train takes one model through the phase, and returns where that leaves it.
func (p *phase) train(ctx context.Context, job Job, from learnt) (checkpoint, error) {
	at := checkpoint{Learnt: from, Report: Report{Best: Check{Score: math.Inf(-1)}}}
	if job.Train.Len() == 0 || (p.problem.Score != nil && job.HeldOut.Len() == 0) {
		return at, errors.New("training needs rows to train on, and held-out rows to score")
	}
	at, err := resume(job.Checkpoint, at)
	if err != nil {
		return at, err
	}
	at.Learnt.Weights, err = p.withInitial(ctx, job, at.Learnt.Weights)
	if err != nil {
		if ctx.Err() != nil {
			at.Report.Stop = Canceled
		}
		return at, err
	}
	failure := exceptions.TryCatch[error](func() { // GoMLX's accessors panic when a device fails.
		r := p.start(job, at)
		defer r.close()
		err = r.advance(ctx)
		at = r.download()
		if at.Report.Stop != Diverged {
			err = cmp.Or(at.write(job.Checkpoint), err)
		}
	})
	return at, cmp.Or(failure, err)
}

// advance makes calls until there is a reason to stop.
func (r *run) advance(ctx context.Context) error {
	report, saved := &r.at.Report, time.Now()
	for report.Stop == "" && report.Steps < r.job.Steps {
		if err := r.call(ctx); err != nil {
			return err
		}
		if r.job.Checkpoint != "" && time.Since(saved) > checkpointEvery {
			if err := r.download().write(r.job.Checkpoint); err != nil {
				return err
			}
			saved = time.Now()
		}
		if r.job.Progress != nil {
			r.job.Progress(Progress{Step: report.Steps, Steps: r.job.Steps, BestScore: report.Best.Score})
		}
	}
	if r.problem.Score != nil && math.IsInf(report.Best.Score, 0) {
		report.Stop = Diverged
		return fmt.Errorf("%w: no check of the held-out rows gave a finite score in %d steps", ErrDiverged, report.Steps)
	}
	report.Stop = cmp.Or(report.Stop, StepLimit)
	return nil
}

// call takes the next chunk of steps. No backend can stop a call, and one may compile or
// check for many seconds. So a canceled run leaves it to end unseen, and stays where it was.
func (r *run) call(ctx context.Context) error {
	report := &r.at.Report
	if ctx.Err() != nil {
		report.Stop = Canceled
		return context.Cause(ctx)
	}
	count := min(r.convoy.steps(), r.capacity(), r.job.Steps-report.Steps, r.whitenIfDue())
	noise := *r.at.Learnt.Noise
	r.lane.steps = r.feed.next(report.Steps, count, r.at.Learnt.Updates, rand.New(&noise))
	replies := r.convoy.ask(*r.lane, count)

	select {
	case <-ctx.Done():
		r.abandoned, report.Stop = replies, Canceled
		return context.Cause(ctx)
	case reply := <-replies:
		bind.Release(collect(r.lane.steps.fields()))
		if reply.err != nil {
			return reply.err
		}
		bind.Release(collect(r.lane.state.fields()))
		assign(r.lane.outputs(), reply.outputs)
		defer bind.Release(collect(r.lane.out.fields()))
		r.at.Learnt.Noise = &noise
		return r.record(r.lane.out)
	}
}

// record notes what a call did, and sets the reason if training must stop.
func (r *run) record(out outcome[*tensors.Tensor]) error {
	report, taken := &r.at.Report, int(tensors.ToScalar[int32](out.taken))
	for i, score := range tensors.MustCopyFlatData[float32](out.scores)[:taken] {
		if r.feed.checks[i] {
			report.Checks = append(report.Checks, Check{Step: report.Steps + i + 1, Score: float64(score)})
		}
	}
	report.Steps += taken
	r.feed.countUpdates(taken, r.at.Learnt.Updates)

	r.at.Stale = tensors.ToScalar[int32](r.lane.state.stale)
	if best := len(report.Checks) - 1 - int(r.at.Stale); best >= 0 {
		report.Best = report.Checks[best]
	}
	if !tensors.ToScalar[bool](out.finite) {
		report.Stop = Diverged
		return fmt.Errorf("%w: the loss or its gradient was not finite by step %d", ErrDiverged, report.Steps)
	}
	if int(r.at.Stale) >= r.job.patience() {
		report.Stop = Converged
	}
	return nil
}

// download brings the arrays back from the device.
func (r *run) download() checkpoint {
	updated := func(old net.Weights, trained []*tensors.Tensor) net.Weights {
		all := net.Weights{}
		maps.Copy(all, old)
		for i, tensor := range trained {
			all[r.trained[i].Name] = bind.ArrayOf(tensor)
		}
		return all
	}
	at, state := r.at, r.lane.state
	at.Learnt.Weights = updated(at.Learnt.Weights, state.weights)
	at.Learnt.Sums = updated(at.Learnt.Sums, state.sums)
	at.Learnt.Squares = updated(at.Learnt.Squares, state.squares)
	at.Average = updated(nil, state.average)
	at.Whitening = net.Weights{}
	for i, layer := range r.whitened {
		at.Whitening[layer.Name] = bind.ArrayOf(r.lane.job.whitening[i])
	}
	if at.Report.Best.Step == 0 {
		state.best = nil
	}
	at.Report.Weights = updated(at.Learnt.Weights, state.best)
	return at
}

// close frees what the run holds on the device, once no call reads it.
func (r *run) close() {
	free := func() {
		bind.Release(collect(append(r.lane.state.fields(), r.lane.job.own()...)))
		r.returnTrain()
		r.convoy.leave()
	}
	if r.abandoned == nil {
		free()
		return
	}
	go func() {
		bind.Release((<-r.abandoned).outputs)
		bind.Release(collect(r.lane.steps.fields()))
		free()
	}()
}
