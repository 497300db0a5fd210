package ensemble

import (
	"context"
	"fmt"
	"maps"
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

// A round is roundGrowth times as long as the one before, and its learning rate is roundSlowing times as low.
const roundGrowth, roundSlowing = 3, 2.5

func memberScope(member int) string { return fmt.Sprint("member", member) }

// training is the members' training under way.
type training struct {
	*fitting
	objective objective
	units     []float64
	reports   []train.Report

	sync.Mutex
	done []int // The steps of each member's budget that it has taken or forgone.
}

// train trains the members, one on each core, and adds their weights to the ensemble's.
func (f *fitting) train(ctx context.Context) (fitted estimator.Fitted, err error) {
	members := f.Settings.Members
	t := &training{fitting: f, reports: make([]train.Report, members), done: make([]int, members)}
	t.objective, t.units = f.newObjective()

	work := backend.Work{Rows: f.Settings.Batch, Steps: t.budget(), Models: members}
	inputs := t.objective.inputs()
	for _, units := range f.Settings.Hidden {
		work.Weights += inputs * units
		inputs = units
	}
	device, err := backend.For(work)
	if err != nil {
		return fitted, err
	}
	if err := work.OnWorkers(ctx, t.work); err != nil {
		return fitted, err
	}
	for member, report := range t.reports {
		f.keep(member, report.Weights)
	}
	return estimator.Fitted{Report: t.reports[0], Members: members, Backend: backend.Name(device)}, nil
}

// budget is the most steps of one member.
func (t *training) budget() (steps int) {
	for range t.Settings.Rounds {
		steps = roundGrowth*steps + t.Settings.Steps
	}
	return steps
}

func (t *training) work(ctx context.Context, device compute.Backend, worker, workers int) error {
	problem := t.objective.problem()
	problem.Identity = t // On a GPU, the members then share their calls.
	program, err := train.NewProgram(device, problem)
	if err != nil {
		return err
	}
	defer program.Close()
	var job train.Job
	lastFold := -1
	for _, member := range t.Settings.dealt(worker, workers) {
		if fold := member % t.Settings.Folds; fold != lastFold {
			job, lastFold = t.jobOf(fold), fold
		}
		t.reports[member], err = t.trainMember(ctx, program, job, member)
		if err != nil {
			return err
		}
	}
	return nil
}

// jobOf has the rows of a fold's members.
func (t *training) jobOf(fold int) train.Job {
	const mostChecked = 2000
	// Every fold is checked on as many rows, so that one compiled program serves all.
	heldOut := t.task.Folds[fold]
	sizes := xslices.Map(t.task.Folds, func(rows []int) int { return len(rows) })
	checked := make([]int, min(mostChecked, slices.Max(sizes)))
	for i := range checked {
		checked[i] = heldOut[i*len(heldOut)/len(checked)]
	}
	return train.Job{
		Train:   t.data(t.objective, t.units, fold, xslices.Iota(0, t.task.Len())).Shared(),
		HeldOut: t.data(t.objective, t.units, fold, checked),
	}
}

// trainMember trains in rounds of growing length, each of which anneals its learning rate. A noisy table
// is learnt in the first. One with much to learn gets more, for as long as the held-out rows gain by it.
func (t *training) trainMember(
	ctx context.Context, program *train.Program, job train.Job, member int,
) (train.Report, error) {
	const checks = 12
	job.Seed = random.Stream(t.task.Seed, memberScope(member)).Uint64()
	job.Weights = maps.Clone(t.weights)
	job.Weights[surveyScope+"gates"] = arrayOf(t.inputGates(member), t.objective.inputs(), 1)
	job.Steps, job.Patience = t.Settings.Steps, checks/2
	batches := schedule.NewEpochs(job.Train, random.Stream(job.Seed, "batches"))
	batches.Without(t.task.Folds[member%t.Settings.Folds])
	rate := t.Settings.Rate
	job.Fill = func(n int, step *train.Step) {
		// A short batch would be a noisy step for the price of a full one.
		for filled := 0; filled < len(step.Rows); {
			filled += batches.Fill(&train.Step{Rows: step.Rows[filled:], Weights: step.Weights[filled:]})
		}
		for i, row := range step.Rows {
			step.Weights[i] = job.Train.Weight(int(row)) / float32(len(step.Rows))
		}
		step.Rates[0] = rate * schedule.Annealed(n, job.Steps)
		step.Check = schedule.IsCheck(n, job.Steps, checks)
	}

	var all train.Report
	job.Progress = func(p train.Progress) { t.note(member, all.Steps+p.Step, p) }
	defer func() { t.note(member, t.budget(), train.Progress{BestScore: all.Best.Score}) }()
	for round := range t.Settings.Rounds {
		report, err := program.Run(ctx, job)
		if err != nil {
			return all, err
		}
		gaining := stillGaining(report, round)
		for _, check := range report.Checks {
			all.Checks = append(all.Checks, train.Check{Step: all.Steps + check.Step, Score: check.Score})
		}
		report.Best.Step += all.Steps
		all.Stop, all.Steps = report.Stop, all.Steps+report.Steps
		if round > 0 && report.Best.Score <= all.Best.Score {
			break
		}
		all.Best, all.Weights = report.Best, report.Weights
		if !gaining {
			break
		}
		job.Weights, job.Steps = report.Weights, roundGrowth*job.Steps
		rate /= roundSlowing
	}
	return all, nil
}

// stillGaining reports a round whose second half gained enough to make a longer one worth its time.
func stillGaining(r train.Report, round int) bool {
	const gainEach = 0.015 // Nats a row. A later round costs more, and must promise more.
	leastGain := gainEach * float64(1+round)
	firstHalf := train.Report{Checks: r.Checks[:len(r.Checks)/2]}
	return r.Stop == train.StepLimit && r.Best.Score-firstHalf.PeakScore() > leastGain
}

func (t *training) note(member, done int, p train.Progress) {
	if t.task.Progress == nil {
		return
	}
	t.Lock()
	defer t.Unlock()
	t.done[member] = done
	p.Step, p.Steps = 0, t.Settings.Members*t.budget()
	for _, steps := range t.done {
		p.Step += steps
	}
	t.task.Progress(p)
}

// firstLayer names the weights that meet a network's input.
const firstLayer = "hidden0"

// keep adds a member's trained weights to the ensemble's. Its gates go into its first layer, so prediction has none.
func (f *fitting) keep(member int, weights net.Weights) {
	for name, array := range weights {
		if !strings.HasPrefix(name, surveyScope) {
			f.weights[memberScope(member)+"/"+name] = array
		}
	}
	gates, layer := f.inputGates(member), weights[firstLayer]
	for unit := range slices.Chunk(layer.Values, layer.Dims[1]) {
		for input, gate := range gates {
			unit[input] *= float32(gate)
		}
	}
}
