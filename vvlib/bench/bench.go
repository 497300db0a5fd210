// Package bench times the real training path on every core.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/train"
)

// rows and the defaults of Options are the shapes of bench/jax_step.py.
const rows = 2000

// Options size a benchmark. Zero fields mean 13 features, 1 target, 20 codes and 5 seconds.
type Options struct {
	Features, Targets int
	Codes             int // Drawn for each image of a VAE.
	Latent            int // Of the lowest stochastic layer of a model of binary images; 0 means the model's own.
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
	Codes          int     `json:"codes,omitempty"`
	Models         int     `json:"models"`
	Backend        string  `json:"backend"`
}

// Step trains one model of a method on each core, on noise. The VAEs that share
// a name with a regression method are "vae:student" and "vae:detlefsen".
func Step(ctx context.Context, method string, o Options) (Result, error) {
	o.Features, o.Targets, o.Duration = cmp.Or(o.Features, 13), cmp.Or(o.Targets, 1), cmp.Or(o.Duration, 5*time.Second)
	const widest = 1000
	if min(o.Features, o.Targets) < 1 || max(o.Features, o.Targets, o.Latent) > widest || o.Latent < 0 || o.Duration < 0 {
		return Result{}, fmt.Errorf("features, targets and latent variables must be from 1 to %d, and the time positive", widest)
	}
	result := Result{Name: strings.ToLower(method), Models: runtime.GOMAXPROCS(0)}
	fit, err := named(&result, o)
	if err != nil {
		return Result{}, err
	}

	device, err := backend.ForWorker(0)
	if err != nil {
		return Result{}, err
	}
	backend.Advise(device)
	began := time.Now()
	workers, ctx := errgroup.WithContext(ctx)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c := &clock{duration: o.Duration, stop: stop, laps: make([]lap, result.Models)}
	for worker := range result.Models {
		workers.Go(func() error {
			device, err := backend.ForWorker(worker)
			if err != nil {
				return err
			}
			return fit(ctx, device, uint64(worker), func(p train.Progress) { c.note(worker, p.Step) })
		})
	}
	if err := workers.Wait(); !errors.Is(err, errTimeUp) {
		return Result{}, cmp.Or(err, errors.New("training ended before the time was up"))
	}
	result.MsPerModelStep, result.CompileSeconds, result.Backend = 1e3/c.stepsPerSecond(), c.started.Sub(began).Seconds(), backend.Name(device)
	return result, nil
}
