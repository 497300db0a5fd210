package regress

import (
	"context"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Sample is a set of rows.
type Sample struct {
	X, Y    *mat.Dense // [rows, inputs] and [rows, targets]
	Weights []float64  // Nil weighs rows equally. Their mean should be near 1.
}

// Shape is the size of the sample.
func (s Sample) Shape() Shape {
	if s.X == nil {
		return Shape{}
	}
	rows, inputs := s.X.Dims()
	_, targets := s.Y.Dims()
	return Shape{Rows: rows, Inputs: inputs, Targets: targets}
}

// Subset copies the given rows.
func (s Sample) Subset(rows []int) Sample {
	shape := s.Shape()
	part := Sample{X: mat.NewDense(len(rows), shape.Inputs, nil), Y: mat.NewDense(len(rows), shape.Targets, nil)}
	for i, row := range rows {
		part.X.SetRow(i, s.X.RawRowView(row))
		part.Y.SetRow(i, s.Y.RawRowView(row))
		if s.Weights != nil {
			part.Weights = append(part.Weights, s.Weights[row])
		}
	}
	return part
}

// Append returns the rows of both samples. Those of other count with a weight of 1.
func (s Sample) Append(other Sample) Sample {
	both := Sample{X: &mat.Dense{}, Y: &mat.Dense{}}
	both.X.Stack(s.X, other.X)
	both.Y.Stack(s.Y, other.Y)
	if s.Weights != nil {
		both.Weights = slices.Concat(s.Weights, slices.Repeat([]float64{1}, other.Shape().Rows))
	}
	return both
}

// Data sets each row's inputs and targets side by side.
func (s Sample) Data() train.Data {
	shape := s.Shape()
	data := train.Data{Values: net.NewArray(shape.Rows, shape.Inputs+shape.Targets)}
	values := data.Values.Values[:0]
	for i := range shape.Rows {
		values = appendFloat32(appendFloat32(values, s.X.RawRowView(i)), s.Y.RawRowView(i))
	}
	data.Weights = appendFloat32(nil, s.Weights)
	return data
}

func appendFloat32(to []float32, values []float64) []float32 {
	for _, v := range values {
		to = append(to, float32(v))
	}
	return to
}

// Run is the data and seed of one model.
type Run struct {
	Seed           uint64
	Train, HeldOut Sample
	// PseudoInputs are the rows that the VAMP priors start from; nil means Train.X.
	PseudoInputs *mat.Dense
	// FarVariance is Detlefsen's variance of each target far from the data; nil means 1.
	FarVariance []float64
	Progress    func(train.Progress)
}

// Result is a trained model.
type Result struct {
	train.Report
	// Last holds the weights after the last step, where Weights holds the best.
	Last net.Weights
}

// Trainer fits one method to samples of one shape. It compiles once, and any
// number of goroutines may share it.
type Trainer struct {
	design
	phases   []phase
	programs train.Programs
}

// NewTrainer prepares a method on a backend. Close releases it.
func NewTrainer(backend compute.Backend, settings Settings, shape Shape) (*Trainer, error) {
	if settings.Rate <= 0 || settings.Batch < 1 || settings.Steps < 1 || settings.Draws < 1 {
		return nil, fmt.Errorf("the rate (%g), batch (%d), steps (%d) and draws (%d) must be positive",
			settings.Rate, settings.Batch, settings.Steps, settings.Draws)
	}
	l, err := newLearner(settings, shape)
	if err != nil {
		return nil, err
	}
	t := &Trainer{design: design{settings, shape}, phases: l.phases()}
	t.programs, err = train.NewPrograms(backend, xslices.Map(t.phases, func(p phase) train.Problem { return p.problem }))
	return t, err
}

// Close releases the compiled graphs.
func (t *Trainer) Close() { t.programs.Close() }

// Fit trains one model. Its errors are those of train.Program.Run.
func (t *Trainer) Fit(ctx context.Context, run Run) (Result, error) {
	if shape := run.Train.Shape(); shape != t.Shape {
		return Result{}, fmt.Errorf("the trainer is for data of shape %+v, not %+v", t.Shape, shape)
	}
	job := train.Job{
		State: &train.State{}, Seed: run.Seed, Inputs: run.Train.X,
		Train: run.Train.Data(), HeldOut: run.HeldOut.Data(), MinDelta: t.MinDelta, Patience: t.Patience,
	}
	if run.PseudoInputs != nil {
		job.Inputs = run.PseudoInputs
	}
	if run.FarVariance != nil {
		job.State.Weights = net.Weights{farVariance: {Dims: []int{t.Targets, 1}, Values: appendFloat32(nil, run.FarVariance)}}
	}

	schedules, done, budget := make([]schedule, len(t.phases)), 0, 0
	for i, p := range t.phases {
		var err error
		if schedules[i], err = p.schedule(run, job.Train); err != nil {
			return Result{}, err
		}
		budget += schedules[i].steps
	}
	if run.Progress != nil {
		job.Progress = func(p train.Progress) {
			run.Progress(train.Progress{Step: done + p.Step, Steps: budget, BestScore: p.BestScore})
		}
	}

	var result Result
	for i, program := range t.programs {
		job.Steps, job.Fill = schedules[i].steps, schedules[i].fill
		report, err := program.Run(ctx, job)
		result = Result{Report: report.After(done), Last: job.State.Weights}
		if err != nil {
			return result, err
		}
		done = result.Steps
	}
	return result, nil
}
