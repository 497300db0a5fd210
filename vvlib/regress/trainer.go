package regress

import (
	"context"
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Sample is a set of rows: X is [rows, inputs], Y is [rows, targets], and Weights may be nil.
type Sample = estimator.Sample

// Run is the data and seed of one model.
type Run struct {
	// Seed decides the starting weights, the batches and the noise.
	Seed uint64
	// Train has the rows to learn from, and HeldOut those that decide when to stop.
	Train, HeldOut Sample
	// PseudoInputs are the rows that the VAMP priors start from; nil means Train.X.
	PseudoInputs *mat.Dense
	// FarVariance is Detlefsen's variance of each target far from the data; nil means 1.
	FarVariance []float64
	// Progress, if not nil, is called several times a second.
	Progress func(train.Progress)
}

// Result is a trained model: its Weights at the best check, and its Last ones.
type Result struct{ train.Report }

// Trainer fits one method to samples of one shape. It compiles once, and any
// number of goroutines may share it.
type Trainer struct {
	design
	phases  []phase
	program *train.Program
}

// NewTrainer prepares a method on a backend. Close releases it.
func NewTrainer(device compute.Backend, settings Settings, shape estimator.Shape) (*Trainer, error) {
	if settings.Rate <= 0 || settings.Batch < 1 || settings.Steps < 1 || settings.Draws < 1 {
		return nil, fmt.Errorf("the rate (%g), batch (%d), steps (%d) and draws (%d) must be positive",
			settings.Rate, settings.Batch, settings.Steps, settings.Draws)
	}
	l, err := newLearner(settings, shape)
	if err != nil {
		return nil, err
	}
	phases := l.phases()
	problems := make([]train.Problem, len(phases))
	for i, p := range phases {
		problems[i] = p.problem
		if settings.Prior == nil && settings.Network == nil { // A user's own types may not print all that they hold.
			problems[i].Identity = fmt.Sprintf("phase %d of %+v on %+v", i, settings, shape)
		}
	}
	program, err := train.NewProgram(device, problems...)
	if err != nil {
		return nil, err
	}
	return &Trainer{design{settings, shape}, phases, program}, nil
}

// Close releases the compiled graphs.
func (t *Trainer) Close() { t.program.Close() }

// Fit trains one model. Its errors are those of train.Program.Run.
func (t *Trainer) Fit(ctx context.Context, run Run) (Result, error) {
	if shape := run.Train.Shape(); shape != t.Shape {
		return Result{}, fmt.Errorf("the trainer is for data of shape %+v, not %+v", t.Shape, shape)
	}
	job := train.Job{
		Seed: run.Seed, Inputs: run.Train.X,
		Train: run.Train.Data(), HeldOut: run.HeldOut.Data(),
		MinDelta: t.MinDelta, Patience: t.Patience,
		Progress: run.Progress,
	}
	if run.PseudoInputs != nil {
		job.Inputs = run.PseudoInputs
	}
	if run.FarVariance != nil {
		values := xslices.Map(run.FarVariance, func(v float64) float32 { return float32(v) })
		job.Weights = net.Weights{farVariance: {Dims: []int{t.Targets, 1}, Values: values}}
	}

	var plans []func(*train.Job) error
	for _, p := range t.phases {
		course, err := p.course(ctx, run, job.Train)
		if err != nil {
			return Result{}, err
		}
		job.Steps += course.steps
		plans = append(plans, course.plan)
	}
	report, err := t.program.Run(ctx, job, plans...)
	return Result{report}, err
}
