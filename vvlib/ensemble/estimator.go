package ensemble

import (
	"cmp"
	"context"
	"math"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/warp"
	"github.com/vv/vv/vvlib/net"
)

// Estimator is how vvlib.Fit runs the ensemble on a table. Its fields are those of vvlib.Options.
type Estimator struct {
	Steps  int
	Rate   float64
	Kinds  []string
	Adjust func(*Settings)
}

func (e Estimator) settings(rows int) (Settings, error) {
	s := defaults(rows)
	if e.Steps != 0 {
		s.Steps, s.Rounds = e.Steps, 1
	}
	s.Rate = cmp.Or(e.Rate, s.Rate)
	if e.Adjust != nil {
		e.Adjust(&s)
	}
	s.Folds = min(s.Folds, s.Members)
	return s, s.validate()
}

// Plan gives each fold a tenth of the rows. That is less where so many rows already measure
// a likelihood well, and more in a table so small that calibration needs all of it.
func (e Estimator) Plan(rows int) (estimator.Plan, error) {
	const usualShare, mostShare, mostInFold = 0.1, 0.5, 2500
	const wantedHeldOut, leastHeldOut = 100, 20 // In all folds together.
	const mostFlags = 64                        // The effects of categories stand in for any more.
	s, err := e.settings(rows)
	if err != nil {
		return estimator.Plan{}, err
	}
	plan := estimator.Plan{Folds: s.Folds, Rotates: true, MostFlags: mostFlags, ScaleOf: encode.RobustScaleOf}
	plan.Share = min(usualShare, mostInFold/float64(rows))
	if s.Calibrate {
		plan.LeastHeldOut = leastHeldOut
		plan.Share = max(plan.Share, min(mostShare, min(1, wantedHeldOut/float64(rows))/float64(s.Folds)))
	}
	return plan, nil
}

// fitting is a fit under way. Each step fills in more of the description.
type fitting struct {
	description
	task    estimator.Task
	weights net.Weights
	notes   []string

	look     *look
	supports []warp.Support
	// points has one z for each target and row, less the trend, and trends has that trend or is nil.
	points, trends [][]float64
	// evidence has, for each input, how plainly it matters on the rows that no fold holds out.
	evidence []float64
	// gates has, for each fold and input, the factor by which its members turn that input down.
	gates [][]float64
	// starts has, for each fold and target, what the networks add their prediction to.
	starts [][]start
}

// Fit learns the description step by step, trains the members, and calibrates them.
func (e Estimator) Fit(ctx context.Context, task estimator.Task) (fitted estimator.Fitted, err error) {
	f := &fitting{task: task, weights: net.Weights{}}
	f.Settings, err = e.settings(task.TableRows)
	if err != nil {
		return fitted, err
	}
	f.Settings.Folds = len(task.Folds)
	if err := f.findSupports(e.Kinds); err != nil {
		return fitted, err
	}
	for _, step := range []func(context.Context) error{f.chooseWarps, f.fitTrends, f.screen, f.fitBaselines} {
		if err := cmp.Or(context.Cause(ctx), step(ctx)); err != nil {
			return fitted, err
		}
	}
	f.measureFront()

	fitted, err = f.train(ctx)
	if err != nil {
		return fitted, err
	}
	f.withoutRemoteness()
	p, err := newPredictor(task.Schema, &f.description, f.weights)
	if err != nil {
		return fitted, err
	}
	if err := f.calibrate(ctx, p, &fitted); err != nil {
		return fitted, err
	}
	if err := cmp.Or(context.Cause(ctx), f.measureDoubts(p)); err != nil {
		return fitted, err
	}

	fitted.Notes = f.notes
	for _, support := range f.supports {
		fitted.Kinds = append(fitted.Kinds, support.String())
	}
	if math.IsNaN(fitted.Report.Best.Score) {
		return fitted, errNotFinite
	}
	fitted.State, err = estimator.NewState(f.description, f.weights)
	return fitted, err
}

// Open implements the estimators' contract.
func (Estimator) Open(schema encode.Schema, state estimator.State) (estimator.Predictor, error) {
	var d description
	if err := state.Decode(&d); err != nil {
		return nil, err
	}
	if err := d.validate(schema); err != nil {
		return nil, err
	}
	return newPredictor(schema, &d, state.Weights)
}

// weight is that of one row of the task.
func (f *fitting) weight(row int) float64 {
	if f.task.Weights == nil {
		return 1
	}
	return f.task.Weights[row]
}
