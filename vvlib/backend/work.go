package backend

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/gomlx/compute"
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sync/errgroup"
)

// Work is an estimate of some training, from which For chooses a backend. A factor of two is near enough.
// The zero value is long work on one small model.
type Work struct {
	// Weights is the number of trained values in one model.
	Weights int
	// Rows is how many rows pass through the weights in one step: the batch, times the draws of each row.
	Rows int
	// Steps is the likely number of steps of one model. 0 means that they are many, or not known.
	Steps int
	// Models is how many models train side by side, on a core each. 0 means one, with the machine to itself.
	Models int

	// Backend names the backend to use, such as "go" or "xla:cpu". The default is
	// GOMLX_BACKEND and, where that is not set, a choice made from the fields above.
	Backend string
}

// docs/speed.md has the timings behind these thresholds.
const (
	// Brief work has at most this many steps and operations. The Go backend ends it before XLA makes up
	// for the seconds that it takes to compile.
	briefSteps, briefFlops = 20_000, 3e11
	// largeStepFlops is the smallest step that gains from more cores than one on the Go backend.
	largeStepFlops = 1e8

	// With AVX-512, the Go backend's products are as fast as XLA's. XLA still gains by fusing operations on
	// a small model, and on a step of many operations. It loses that again on a step of very many rows,
	// for which it gets fresh memory at every call.
	smallWeights, heavyStepFlops, manyRows = 1 << 15, 5e8, 2048
)

// On a GPU, gpuModels train at once, unless a step has gpuStepFlops and so fills it alone. Neither is measured.
const gpuModels, gpuStepFlops = 8, 1e9

// stepFlops counts a multiplication and an addition for each weight and row in the forward pass,
// and twice as many in the backward pass.
func (w Work) stepFlops() float64 { return 6 * float64(w.Weights) * float64(w.Rows) }

var hasAVX512 = cpuid.CPU.Has(cpuid.AVX512F)

// preferences lists the plugins that should end the work sooner than the Go backend, best first.
func (w Work) preferences() []string {
	isBrief := 0 < w.Steps && w.Steps <= briefSteps && float64(w.Steps)*w.stepFlops() <= briefFlops
	fusingPays := w.Weights < smallWeights || (w.stepFlops() >= heavyStepFlops && w.Rows < manyRows)
	switch {
	case vectorKernels && isBrief:
		return nil
	case vectorKernels && hasAVX512 && !fusingPays:
		return []string{"cuda"}
	}
	return []string{"cuda", "cpu"}
}

// For returns the backend that should end the work soonest. Where Models is set, that is the first worker's.
// If a plugin that it would choose cannot start, it says why on standard error, and takes the next best.
func For(work Work) (compute.Backend, error) { return work.device(0) }

func (w Work) device(worker int) (compute.Backend, error) {
	if config := cmp.Or(w.Backend, os.Getenv(compute.ConfigEnvVar)); config != "" {
		return w.open(config, worker)
	}
	for _, plugin := range w.preferences() {
		if !hasPlugin(plugin) {
			continue
		}
		device, err := w.open("xla:"+plugin, worker)
		if err == nil {
			return device, nil
		}
		note(fmt.Sprintf("%v; training goes on without it", err))
	}
	return w.open(builtIn, worker)
}

const noVectorKernels = "this build of vv has no vector kernels; with GOEXPERIMENT=simd it trains several times faster"

func (w Work) open(config string, worker int) (compute.Backend, error) {
	c := choice{config: config}
	if config == builtIn {
		c.allCores = w.Models == 0 && w.stepFlops() >= largeStepFlops
		if !vectorKernels && w.Backend == "" {
			note(noVectorKernels)
		}
		return open(c)
	}
	// Only a client that has started can say whether it is a CPU's, so the first worker's is tried for all.
	c.worker = min(w.Models, 1)
	device, err := open(c)
	if err != nil || worker == 0 || Name(device) != xlaCPU {
		return device, err
	}
	c.worker = 1 + worker
	return open(c)
}

// workers is the number of models that train at once.
func (w Work) workers(device compute.Backend) int {
	most := runtime.GOMAXPROCS(0)
	if Name(device) == xlaCUDA {
		most = gpuModels
		if w.stepFlops() >= gpuStepFlops {
			most = 1
		}
	}
	return min(max(w.Models, 1), most)
}

// OnWorkers shares the work's models among workers, and waits for them. Each calls run once, with its
// device and its number, from 0 to workers−1. The first error cancels the others' context. On a CPU
// there is a worker for each core. On a GPU the workers have one device, on which they can share calls.
func (w Work) OnWorkers(
	ctx context.Context, run func(ctx context.Context, device compute.Backend, worker, workers int) error,
) error {
	first, err := For(w)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	workers := w.workers(first)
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
