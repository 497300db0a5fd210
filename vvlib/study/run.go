package study

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/train"
)

// Options say where a run reads, writes and reports.
type Options struct {
	Out      string
	Store    dataset.Store
	Progress func(Progress) // Called after each trial; may be nil.
}

// Run runs the requested trials on every core, and records each in Out as soon
// as it ends. Trials that Out already holds are not run again.
func (s Study) Run(ctx context.Context, request Request, options Options) error {
	request, err := request.resolve(s)
	if err != nil {
		return err
	}
	device, err := backend.ForWorker(0)
	if err != nil {
		return err
	}
	r := &run{folder: folder{s, options.Out}, progress: options.Progress, record: RunRecord{
		Command: request.command(s), Request: request, Data: map[string]string{},
		Backend: backend.Name(device), Machine: backend.Machine(), Started: time.Now().UTC().Truncate(time.Second),
	}}
	if err := r.plan(ctx, Setting{request.Protocol, request.Budget, options.Store, options.Out}); err != nil {
		return err
	}
	backend.Advise(device)
	workers, ctx := errgroup.WithContext(ctx)
	for worker := range r.queue.workers {
		workers.Go(func() error { return r.work(ctx, worker) })
	}
	return workers.Wait()
}

type run struct {
	folder   folder
	record   RunRecord
	queue    *queue
	progress func(Progress)
}

// plan loads every data set first, so that a missing one fails before hours of work.
func (r *run) plan(ctx context.Context, setting Setting) error {
	request := r.record.Request
	r.queue = &queue{workers: runtime.GOMAXPROCS(0), seconds: map[[2]string]*average{}}
	lanes, fingerprints := map[Key]*lane{}, map[Key]string{}
	for _, name := range request.Datasets {
		task, err := r.folder.study.Load(ctx, name, setting)
		if err != nil {
			return err
		}
		if task.Checksum != "" {
			r.record.Data[name] = task.Checksum
		}
		for _, method := range request.Methods {
			cell, err := task.Cell(method)
			if err != nil {
				return err
			}
			key := Key{Dataset: name, Method: method}
			if fingerprints[key], err = fingerprint(task, cell); err != nil {
				return err
			}
			lanes[key] = &lane{dataset: name, method: method, fingerprint: fingerprints[key], cell: cell}
			r.queue.lanes = append(r.queue.lanes, lanes[key])
		}
	}

	earlier, err := r.folder.begin(r.record, fingerprints)
	if err != nil {
		return err
	}
	done := map[Key]Trial{}
	for _, t := range earlier.Trials {
		done[t.Key] = t
	}
	for i, key := range request.keys() {
		if i%request.Shards != request.Shard-1 {
			continue
		}
		r.queue.progress.Total++
		if t, ok := done[key]; ok {
			r.queue.count(t)
		} else {
			l := lanes[Key{Dataset: key.Dataset, Method: key.Method}]
			l.waiting = append(l.waiting, key.Trial)
		}
	}
	if r.progress != nil {
		r.progress(r.queue.estimate())
	}
	return nil
}

// fingerprint stands for a cell's settings and data in each of its trials.
func fingerprint(task Task, cell Cell) (string, error) {
	settings, err := json.Marshal([]any{task.Checksum, cell.Settings})
	return fmt.Sprintf("%.4x", sha256.Sum256(settings)), err
}

func (r *run) work(ctx context.Context, worker int) error {
	device, err := backend.ForWorker(worker)
	if err != nil {
		return err
	}
	var current *lane
	var runner Runner
	closeRunner := func() {
		if runner != nil {
			runner.Close()
		}
	}
	defer closeRunner()
	for l, trial := r.queue.take(nil); l != nil; l, trial = r.queue.take(l) {
		if l != current {
			next, err := l.cell.Open(device)
			if err != nil {
				return err
			}
			closeRunner()
			current, runner = l, next
		}
		t, err := r.trial(ctx, runner, l, trial)
		if err == nil {
			err = r.folder.record(t)
		}
		if err != nil {
			return err
		}
		r.queue.finish(l, t, r.progress)
	}
	return nil
}

func (r *run) trial(ctx context.Context, runner Runner, l *lane, trial int) (Trial, error) {
	began := time.Now()
	values, err := runner.Run(ctx, trial)
	switch {
	case err == nil:
		values["status"] = statusDone
	case errors.Is(err, train.ErrDiverged):
		values = map[string]string{"status": statusDiverged}
	case ctx.Err() != nil:
		return Trial{}, context.Cause(ctx)
	default:
		return Trial{}, fmt.Errorf("%s on %s, trial %d: %w", l.method, l.dataset, trial, err)
	}
	values["protocol"], values["budget"] = string(r.record.Request.Protocol), string(r.record.Request.Budget)
	values["seconds"] = strconv.FormatFloat(time.Since(began).Seconds(), 'f', 2, 64)
	values["backend"], values["settings"] = r.record.Backend, l.fingerprint
	return Trial{Key{l.dataset, l.method, trial}, values}, nil
}
