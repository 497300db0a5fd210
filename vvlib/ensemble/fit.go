package ensemble

import (
	"context"
	"fmt"
	"maps"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute/support/xslices"
	"golang.org/x/sync/errgroup"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/train"
)

// Run is the data and seed of one ensemble.
type Run struct {
	Seed uint64
	All  regress.Sample
	// Folds lists the rows that each fold holds out. They replace Settings.Folds.
	Folds    [][]int
	Progress func(train.Progress)
}

// Result is a fitted ensemble.
type Result struct {
	Model
	Weights net.Weights
	Reports []train.Report // One for each member.
	// HeldOutLL is the calibrated log likelihood of held-out rows under the members that did not see them.
	HeldOutLL float64
	Backend   string
}

// Fit trains the members, one on each core, and calibrates them.
func Fit(ctx context.Context, settings Settings, run Run) (Result, error) {
	settings.Folds = len(run.Folds)
	d := design{settings, run.All.Shape()}
	if err := d.validate(d.Inputs); err != nil {
		return Result{}, err
	}
	t := &training{design: d, run: run, data: run.All.Data(), surveyed: d.survey(run.All, random.Stream(run.Seed, "survey"))}
	t.steps, t.result.Reports = make([]int, d.Members), make([]train.Report, d.Members)
	group, groupCtx := errgroup.WithContext(ctx)
	workers := min(d.Members, runtime.GOMAXPROCS(0))
	for worker := range workers {
		group.Go(func() error { return t.work(groupCtx, worker, d.membersOf(worker, workers)) })
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}

	r := t.result
	r.Settings, r.Weights = settings, maps.Clone(t.surveyed)
	for k, report := range r.Reports {
		for name, array := range report.Weights {
			if !strings.HasPrefix(name, surveyScope) {
				r.Weights[memberScope(k)+"/"+name] = array
			}
		}
	}
	return r, r.calibrateOn(d, run)
}

type training struct {
	design
	run      Run
	data     train.Data
	surveyed net.Weights

	sync.Mutex
	steps  []int // That each member has taken.
	result Result
}

func (t *training) work(ctx context.Context, worker int, members []int) error {
	open := backend.ForWorker
	if t.Rows < briefRows {
		open = backend.ForBriefWork
	}
	device, err := open(worker)
	if err != nil {
		return err
	}
	if backend.Advise(device); worker == 0 {
		t.result.Backend = backend.Name(device)
	}
	program, err := train.NewProgram(device, t.problem())
	if err != nil {
		return err
	}
	defer program.Close()
	for _, k := range members {
		// XLA's copy of a large table lies outside Go's heap, and cannot reuse the garbage of preparing it.
		if len(t.data.Values.Values) > 1<<23 {
			debug.FreeOSMemory()
		}
		if t.result.Reports[k], err = program.Run(ctx, t.job(k)); err != nil {
			return err
		}
		if math.IsInf(t.result.Reports[k].Best.Score, 0) {
			return fmt.Errorf("%w: no check of the held-out rows gave a finite likelihood", train.ErrDiverged)
		}
	}
	return nil
}

func (t *training) job(k int) train.Job {
	const checks, mostChecked = 40, 2000
	seed, fold := random.Stream(t.run.Seed, memberScope(k)).Uint64(), t.run.Folds[k%t.Folds]
	batches := train.NewEpochs(t.data, random.Stream(seed, "batches")).Without(fold)

	// Every fold is checked on as many rows, so that one compiled program serves all.
	size := min(mostChecked, slices.Max(xslices.Map(t.run.Folds, func(rows []int) int { return len(rows) })))
	checked := make([]int, size)
	for i := range checked {
		checked[i] = fold[i*len(fold)/size]
	}
	return train.Job{
		State: &train.State{Weights: t.surveyed}, Seed: seed, Train: t.data, HeldOut: t.run.All.Subset(checked).Data(),
		Steps: t.Steps, Patience: checks / 2,
		Fill: func(n int, step *train.Step) {
			// A short batch would be a noisy step for the price of a full one.
			for filled := 0; filled < t.Batch; {
				filled += batches.Fill(&train.Step{Rows: step.Rows[filled:], Weights: step.Weights[filled:]})
			}
			for i, row := range step.Rows {
				step.Weights[i] = t.data.Weight(int(row)) / float32(t.Batch)
			}
			step.Rates[0] = t.Rate * train.Annealed(n, t.Steps)
			step.Check = (n+1)*checks/t.Steps > n*checks/t.Steps
		},
		Progress: func(p train.Progress) { t.note(k, p) },
	}
}

func (t *training) note(member int, p train.Progress) {
	t.Lock()
	defer t.Unlock()
	t.steps[member], p.Step, p.Steps = p.Step, 0, t.Members*t.Steps
	for _, steps := range t.steps {
		p.Step += steps
	}
	if t.run.Progress != nil {
		t.run.Progress(p)
	}
}

func (r *Result) calibrateOn(d design, run Run) error {
	device, err := backend.ForPrediction()
	if err != nil {
		return err
	}
	raw, err := regress.NewPredictorOf(device, d.Shape, r.Weights, d.parameters, nil)
	if err != nil {
		return err
	}
	outcomes := make([][][]outcome, d.Targets) // By target and fold.
	for target := range outcomes {
		outcomes[target] = make([][]outcome, d.Folds)
	}
	for fold, rows := range run.Folds {
		held := run.All.Subset(rows)
		data := held.Data()
		err := raw.Each(held.X, func(row, target int, parameters []float64) {
			o := outcome{slices.Clone(parameters), held.Y.At(row, target), float64(data.Weight(row))}
			outcomes[target][fold] = append(outcomes[target][fold], o)
		})
		if err != nil {
			return fmt.Errorf("%w: %w", train.ErrDiverged, err)
		}
	}
	for _, folds := range outcomes {
		c := d.calibrate(folds)
		r.Calibrations = append(r.Calibrations, c)
		r.HeldOutLL += d.weightedMean(folds, func(o outcome, members []int) float64 { return d.combine(o.parameters, members, c).LogProb(o.y) })
	}
	return nil
}
