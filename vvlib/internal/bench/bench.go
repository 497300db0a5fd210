// Package bench times the real training path on every core.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/train"
)

// rows and the defaults of Options are the shapes of bench/jax_step.py.
const rows = 2000

// Options size a benchmark.
type Options struct {
	Features int // Inputs of a regression; 0 means 13.
	Targets  int // Targets of a regression; 0 means 1.
	Codes    int // Drawn for each image of a VAE; 0 means 20.
	Latent   int // Of the lowest stochastic layer of a model of binary images; 0 means the model's own.
	// Duration is how long to measure for, once every model has compiled; 0 means 5 seconds.
	Duration time.Duration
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
	Codes          int     `json:"codes,omitempty"`
	Models         int     `json:"models"`
	Backend        string  `json:"backend"`
}

func (r Result) String() string {
	return fmt.Sprintf("%-11s %8.4f ms per model and step (%d models on %s; %.1f s to compile)",
		r.Name, r.MsPerModelStep, r.Models, r.Backend, r.CompileSeconds)
}

// Step trains a method on noise, with a model on each core or several on a GPU.
// The VAEs that share a name with a regression method are "vae:student" and "vae:detlefsen".
func (o Options) Step(ctx context.Context, method string) (Result, error) {
	const widest = 1000
	o.Features, o.Targets = cmp.Or(o.Features, 13), cmp.Or(o.Targets, 1)
	o.Duration = cmp.Or(o.Duration, 5*time.Second)
	tooSmall := o.Features < 1 || o.Targets < 1 || o.Latent < 0 || o.Duration < 0
	if tooSmall || max(o.Features, o.Targets, o.Latent) > widest {
		return Result{}, fmt.Errorf(
			"features, targets and latent variables must be from 1 to %d, and the time positive", widest)
	}
	m, err := named(strings.ToLower(method), o)
	if err != nil {
		return Result{}, err
	}
	work := m.work
	work.Steps, work.Models = 0, math.MaxInt // Long work, on every worker that there is.
	device, err := backend.For(work)
	if err != nil {
		return Result{}, err
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c := &clock{duration: o.Duration, stop: stop}
	began := time.Now()
	err = work.OnWorkers(ctx, func(ctx context.Context, device compute.Backend, worker, workers int) error {
		return m.fit(ctx, device, uint64(worker), func(p train.Progress) { c.note(worker, workers, p.Step) })
	})
	if !errors.Is(err, errTimeUp) {
		return Result{}, cmp.Or(err, errors.New("training ended before the time was up"))
	}
	return Result{
		Name: strings.ToLower(method), Features: m.features, Targets: m.targets, Codes: m.codes,
		Models: len(c.laps), Backend: backend.Name(device),
		MsPerModelStep: 1e3 / c.stepsPerSecond(), CompileSeconds: c.started.Sub(began).Seconds(),
	}, nil
}
