package train

import (
	"context"
	"fmt"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/internal/random"
)

// Program is a model's training on a backend: one problem, or several phases
// that are trained in order. It compiles once for each size of data, and any
// number of goroutines may run jobs on it at once.
type Program struct{ phases []*phase }

// NewProgram takes the problem of each phase. Close releases what it compiles.
func NewProgram(device compute.Backend, problems ...Problem) (*Program, error) {
	p := &Program{}
	for _, problem := range problems {
		next, err := openPhase(device, problem)
		if err != nil {
			p.Close()
			return nil, err
		}
		p.phases = append(p.phases, next)
	}
	return p, nil
}

// Close releases the compiled graphs.
func (p *Program) Close() {
	for _, phase := range p.phases {
		phase.release()
	}
	p.phases = nil
}

// Run trains one model. Each phase goes on from the weights and the optimiser that the last one left.
//
// A program of several phases needs a plan for each. A plan is called as its phase begins, with a copy of
// the job whose Weights are those trained so far. It sets the phase's Steps and Fill, and may set its
// Weights, Inputs and Checkpoint. The job's own Steps is then the sum over all phases, for Progress.
//
// If training is canceled or diverges, the report still holds the best weights so far, and the error wraps
// the context's cause or ErrDiverged. A phase with a Score has also diverged if no check of it was finite.
func (p *Program) Run(ctx context.Context, job Job, plans ...func(*Job) error) (Report, error) {
	if plans == nil {
		plans = []func(*Job) error{func(*Job) error { return nil }}
	}
	if len(plans) != len(p.phases) {
		return Report{}, fmt.Errorf("a program of %d phases cannot follow %d plans", len(p.phases), len(plans))
	}
	state := learnt{Weights: job.Weights, Updates: map[string]int{}, Noise: random.Source(job.Seed, "noise")}
	var report Report
	for i, phase := range p.phases {
		part, done := job, report.Steps
		part.Weights = state.Weights
		if job.Progress != nil {
			part.Progress = func(p Progress) {
				job.Progress(Progress{Step: done + p.Step, Steps: job.Steps, BestScore: p.BestScore})
			}
		}
		if err := plans[i](&part); err != nil {
			return report, err
		}
		state.Weights = part.Weights
		end, err := phase.train(ctx, part, state)
		state, report = end.Learnt, end.Report.after(done)
		report.Last = state.Weights
		if err != nil {
			return report, err
		}
	}
	return report, nil
}
