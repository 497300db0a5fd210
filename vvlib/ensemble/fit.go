package ensemble

import (
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// training is the members' training under way.
type training struct {
	design
	task     estimator.Task
	all      estimator.Sample
	data     train.Data
	surveyed net.Weights
	reports  []train.Report

	sync.Mutex
	steps []int // That each member has taken.
}

// run trains the members, one on each core, and returns the name of their backend.
func (t *training) run(ctx context.Context) (string, error) {
	t.data = t.all.Data()
	t.surveyed = t.survey(t.all, random.Stream(t.task.Seed, "survey"))
	t.steps, t.reports = make([]int, t.Members), make([]train.Report, t.Members)

	work := backend.Work{Rows: t.Batch, Steps: t.Steps, Models: t.Members}
	inputs := t.Inputs + t.Bins*t.Numbers
	for _, units := range t.Hidden {
		work.Weights += inputs * units
		inputs = units
	}
	device, err := backend.For(work)
	if err != nil {
		return "", err
	}
	return backend.Name(device), work.OnWorkers(ctx, t.work)
}

func (t *training) work(ctx context.Context, device compute.Backend, worker, workers int) error {
	program, err := train.NewProgram(device, t.problem())
	if err != nil {
		return err
	}
	defer program.Close()
	for _, k := range t.membersOf(worker, workers) {
		// XLA's copy of a large table lies outside Go's heap, and cannot reuse the garbage of preparing it.
		if len(t.data.Values.Values) > 1<<23 {
			debug.FreeOSMemory()
		}
		t.reports[k], err = program.Run(ctx, t.job(k))
		if err != nil {
			return err
		}
	}
	return nil
}

// weights gathers those of the survey and of every member.
func (t *training) weights() net.Weights {
	all := maps.Clone(t.surveyed)
	for k, report := range t.reports {
		for name, array := range report.Weights {
			if !strings.HasPrefix(name, surveyScope) {
				all[memberScope(k)+"/"+name] = array
			}
		}
	}
	return all
}

func (t *training) job(k int) train.Job {
	const checks, mostChecked = 40, 2000
	seed, fold := random.Stream(t.task.Seed, memberScope(k)).Uint64(), t.task.Folds[k%t.Folds]
	batches := schedule.NewEpochs(t.data, random.Stream(seed, "batches")).Without(fold)

	// Every fold is checked on as many rows, so that one compiled program serves all.
	size := min(mostChecked, slices.Max(xslices.Map(t.task.Folds, func(rows []int) int { return len(rows) })))
	checked := make([]int, size)
	for i := range checked {
		checked[i] = fold[i*len(fold)/size]
	}
	return train.Job{
		Weights: t.surveyed, Seed: seed, Train: t.data, HeldOut: t.all.Subset(checked).Data(),
		Steps: t.Steps, Patience: checks / 2,
		Fill: func(n int, step *train.Step) {
			// A short batch would be a noisy step for the price of a full one.
			for filled := 0; filled < t.Batch; {
				filled += batches.Fill(&train.Step{Rows: step.Rows[filled:], Weights: step.Weights[filled:]})
			}
			for i, row := range step.Rows {
				step.Weights[i] = t.data.Weight(int(row)) / float32(t.Batch)
			}
			step.Rates[0] = t.Rate * schedule.Annealed(n, t.Steps)
			step.Check = schedule.IsCheck(n, t.Steps, checks)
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
	if t.task.Progress != nil {
		t.task.Progress(p)
	}
}
