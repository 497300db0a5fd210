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

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/train"
)

// Options say where a run reads, writes and reports.
type Options struct {
	Out   string        // The folder of the results, which is made if it must be.
	Store dataset.Store // Where data sets are looked for. The zero Store has only the built-in ones.
	// Progress, unless nil, is called at the start and after each trial. It counts
	// this shard's trials, those of earlier runs included. The time left is a
	// rough estimate, and zero until a trial has finished.
	Progress func(done, total int, left time.Duration)
}

// Run runs the requested trials of the named study on every core, and records each
// in Out as soon as it ends. Trials that Out already holds are not run again.
func (r Request) Run(ctx context.Context, study string, options Options) error {
	s, err := named(study)
	if err != nil {
		return err
	}
	return s.run(ctx, r, options)
}

func (s Study) run(ctx context.Context, request Request, options Options) error {
	request, err := request.resolve(s)
	if err != nil {
		return err
	}
	var work backend.Work
	if s.work != nil {
		work = s.work(request.Budget)
	}
	work.Models = len(request.ownKeys())
	device, err := backend.For(work)
	if err != nil {
		return err
	}
	r := &run{
		folder: folder{s, options.Out},
		record: RunRecord{
			Command: request.command(s),
			Request: request,
			Backend: backend.Name(device),
			Machine: backend.Machine(),
			Started: time.Now().UTC().Truncate(time.Second),
			Data:    map[string]string{},
		},
		queue: &queue{
			together: backend.Name(device) == "xla:cuda",
			workers:  runtime.GOMAXPROCS(0),
			seconds:  map[cellKey]average{},
			progress: options.Progress,
		},
	}
	if err := r.loadCells(ctx, conditions{request.Protocol, request.Budget, options.Store, options.Out}); err != nil {
		return err
	}
	if err := r.begin(); err != nil {
		return err
	}
	return work.OnWorkers(ctx, func(ctx context.Context, device compute.Backend, _, workers int) error {
		r.queue.setWorkers(workers)
		return r.work(ctx, device)
	})
}

// run is a request under way.
type run struct {
	folder folder
	record RunRecord
	queue  *queue
}

// loadCells gives the queue an empty lane for each cell. It loads every data set,
// so that a missing one fails before hours of work.
func (r *run) loadCells(ctx context.Context, c conditions) error {
	for _, name := range r.record.Request.Datasets {
		loaded, err := r.folder.study.load(ctx, name, c)
		if err != nil {
			return err
		}
		if loaded.Checksum != "" {
			r.record.Data[name] = loaded.Checksum
		}
		for _, method := range r.record.Request.Methods {
			l := &lane{cellKey: cellKey{name, method}}
			l.cell, err = loaded.Cell(method)
			if err != nil {
				return err
			}
			l.fingerprint, err = fingerprint(loaded, l.cell)
			if err != nil {
				return err
			}
			r.queue.lanes = append(r.queue.lanes, l)
		}
	}
	return nil
}

// fingerprint stands for a cell's settings and data in each of its trials.
func fingerprint(t task, c cell) (string, error) {
	settings, err := json.Marshal([]any{t.Checksum, c.Settings})
	return fmt.Sprintf("%.4x", sha256.Sum256(settings)), err
}

// begin records the run in its folder, and queues the trials that the folder lacks.
func (r *run) begin() error {
	lanes := map[cellKey]*lane{}
	planned := fingerprints{}
	for _, l := range r.queue.lanes {
		lanes[l.cellKey] = l
		planned[l.cellKey] = l.fingerprint
	}
	earlier, err := r.folder.begin(r.record, planned)
	if err != nil {
		return err
	}
	done := map[Key]Trial{}
	for _, t := range earlier.Trials {
		done[t.Key] = t
	}
	for _, key := range r.record.Request.ownKeys() {
		r.queue.total++
		if t, ok := done[key]; ok {
			r.queue.count(t)
			continue
		}
		l := lanes[key.cellKey()]
		l.waiting = append(l.waiting, key.Trial)
	}
	r.queue.report()
	return nil
}

// work runs trials until none is waiting. It keeps a cell open for as long as it stays on it.
func (r *run) work(ctx context.Context, device compute.Backend) error {
	var current *lane
	var runner trialRunner
	closeRunner := func() {
		if runner != nil {
			runner.Close()
		}
	}
	defer closeRunner()
	for {
		next, number := r.queue.take(current)
		if next == nil {
			return nil
		}
		if next != current {
			opened, err := next.cell.Open(device)
			if err != nil {
				return err
			}
			closeRunner()
			current, runner = next, opened
		}
		t, err := r.trial(ctx, runner, current, number)
		if err != nil {
			return err
		}
		if err := r.folder.record(t); err != nil {
			return err
		}
		r.queue.finish(current, t)
	}
}

// trial runs one trial, and adds the runner's own columns to its values.
func (r *run) trial(ctx context.Context, runner trialRunner, l *lane, number int) (Trial, error) {
	began := time.Now()
	values, err := runner.Run(ctx, number)
	switch {
	case err == nil:
		values["status"] = statusDone
	case errors.Is(err, train.ErrDiverged):
		values = map[string]string{"status": statusDiverged}
	case ctx.Err() != nil:
		return Trial{}, context.Cause(ctx)
	default:
		return Trial{}, fmt.Errorf("%s on %s, trial %d: %w", l.method, l.dataset, number, err)
	}
	values["protocol"] = string(r.record.Request.Protocol)
	values["budget"] = string(r.record.Request.Budget)
	values["seconds"] = strconv.FormatFloat(time.Since(began).Seconds(), 'f', 2, 64)
	values["backend"] = r.record.Backend
	values["settings"] = l.fingerprint
	return Trial{Key{l.dataset, l.method, number}, values}, nil
}
