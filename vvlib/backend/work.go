package backend

import (
	"context"
	"os"
	"runtime"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
	"golang.org/x/sync/errgroup"
)

// Work is an estimate of some training, from which For chooses a backend. A factor of two is near enough.
// The zero value is long work on one small model.
type Work struct {
	// Weights is the number of trained values in one model.
	Weights int
	// Rows is how many rows pass through the weights in one step: the batch, times the draws of each row.
	Rows int
	// Steps is the number of steps of one model. 0 means that they are many, or not known.
	Steps int
	// Models is how many models train side by side, on a core each. 0 means one, with the machine to itself.
	Models int

	// Backend names the backend to use, such as "go" or "xla:cpu". The default is
	// GOMLX_BACKEND and, where that is not set, a choice made from the fields above.
	Backend string
}

const (
	// briefFlops is the most work that the Go backend ends sooner than XLA compiles and ends it.
	briefFlops = 3e11
	// largeStepFlops is the smallest step that gains from more cores than one on the Go backend.
	largeStepFlops = 1e8
)

// stepFlops counts a multiplication and an addition for each weight and row in the forward pass,
// and twice as many in the backward pass.
func (w Work) stepFlops() float64 { return 6 * float64(w.Weights) * float64(w.Rows) }

func (w Work) isBrief() bool { return w.Steps > 0 && float64(w.Steps)*w.stepFlops() < briefFlops }

// config is the choice.
func (w Work) config() string {
	switch {
	case w.Backend != "":
		return w.Backend
	case os.Getenv(compute.ConfigEnvVar) != "":
		return os.Getenv(compute.ConfigEnvVar)
	case w.isBrief() && vectorKernels:
		return gobackend.BackendName
	}
	return trainingConfig()
}

// For returns the backend that should end the work soonest. Where Models is set, that is the first worker's.
func For(work Work) (compute.Backend, error) { return work.device(0) }

func (w Work) device(worker int) (compute.Backend, error) {
	config := w.config()
	if w.Models == 0 || config != "xla:cpu" {
		worker = shared
	}
	if w.Models == 0 && config == gobackend.BackendName && w.stepFlops() >= largeStepFlops {
		config = "go:ops_sequential"
	}
	device, err := open(config, worker)
	if err == nil && w.Backend == "" {
		advise(device)
	}
	return device, err
}

// OnWorkers shares the work's models among workers, one on each core, and waits for them. Each calls run once,
// with a device of its own and its number, from 0 to workers−1. The first error cancels the others' context.
func (w Work) OnWorkers(
	ctx context.Context, run func(ctx context.Context, device compute.Backend, worker, workers int) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	workers := min(max(w.Models, 1), runtime.GOMAXPROCS(0))
	for worker := range workers {
		group.Go(func() error {
			device, err := w.device(worker)
			if err != nil {
				return err
			}
			return run(ctx, device, worker, workers)
		})
	}
	return group.Wait()
}
