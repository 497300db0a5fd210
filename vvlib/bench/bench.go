// Package bench times the real training path on every core.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/train"
)

// rows and the defaults of Options are the shapes of bench/jax_step.py.
const rows = 2000

// Options size a benchmark. Zero fields mean 13 features, 1 target and 5 seconds.
type Options struct {
	Features, Targets int
	Duration          time.Duration
	// AlwaysDraw uses the paper's 20 draws where quadrature would do.
	AlwaysDraw bool
}

// Result is one timing.
type Result struct {
	Name string `json:"name"`
	// MsPerModelStep is wall time over the steps of all models, compilation apart.
	MsPerModelStep float64 `json:"ms_per_model_step"`
	CompileSeconds float64 `json:"compile_s"`
	Features       int     `json:"features"`
	Targets        int     `json:"targets"`
	Models         int     `json:"models"`
	Backend        string  `json:"backend"`
}

// Step trains one model of a method on each core, on Normal noise.
func Step(ctx context.Context, method string, o Options) (Result, error) {
	o.Features, o.Targets, o.Duration = cmp.Or(o.Features, 13), cmp.Or(o.Targets, 1), cmp.Or(o.Duration, 5*time.Second)
	const widest = 1000
	if min(o.Features, o.Targets) < 1 || max(o.Features, o.Targets) > widest || o.Duration < 0 {
		return Result{}, fmt.Errorf("features and targets must be from 1 to %d, and the time positive", widest)
	}
	settings, err := regress.Defaults(method, rows)
	if err != nil {
		return Result{}, err
	}
	// No machine spends this budget in the time, and no time goes to Detlefsen's warm-up.
	settings.Steps, settings.Detlefsen.WarmUp = int((o.Duration+10*time.Second)/(10*time.Microsecond)), 0
	settings.Patience, settings.AlwaysDraw = 0, o.AlwaysDraw

	device, err := backend.ForWorker(0)
	if err != nil {
		return Result{}, err
	}
	backend.Advise(device)
	began, models := time.Now(), runtime.GOMAXPROCS(0)
	workers, ctx := errgroup.WithContext(ctx)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c := &clock{duration: o.Duration, stop: stop, laps: make([]lap, models)}
	for worker := range models {
		workers.Go(func() error { return trainTimed(ctx, worker, settings, o, c) })
	}
	if err := workers.Wait(); !errors.Is(err, errTimeUp) {
		return Result{}, cmp.Or(err, errors.New("training ended before the time was up"))
	}
	return Result{
		Name: settings.Method, MsPerModelStep: 1e3 / c.stepsPerSecond(), CompileSeconds: c.started.Sub(began).Seconds(),
		Features: o.Features, Targets: o.Targets, Models: models, Backend: backend.Name(device),
	}, nil
}

func trainTimed(ctx context.Context, worker int, settings regress.Settings, o Options, c *clock) error {
	rng := random.Stream(uint64(worker), "bench")
	noise := func(columns int) *mat.Dense {
		m := mat.NewDense(rows, columns, nil)
		m.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, m)
		return m
	}
	sample := regress.Sample{X: noise(o.Features), Y: noise(o.Targets)}
	device, err := backend.ForWorker(worker)
	if err != nil {
		return err
	}
	trainer, err := regress.NewTrainer(device, settings, sample.Shape())
	if err != nil {
		return err
	}
	defer trainer.Close()
	_, err = trainer.Fit(ctx, regress.Run{Seed: uint64(worker), Train: sample, Progress: func(p train.Progress) { c.note(worker, p.Step) }})
	return err
}
