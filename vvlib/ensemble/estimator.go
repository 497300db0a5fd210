package ensemble

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/train"
)

// Estimator is how vvlib.Fit runs the ensemble on a table. Its fields are those of vvlib.Options.
type Estimator struct {
	Steps  int
	Rate   float64
	Adjust func(*Settings)
	Kinds  []string
}

// description is all of a fitted ensemble but its weights.
type description struct {
	Settings     Settings      `json:"settings"`
	Calibrations []Calibration `json:"calibrations"` // One for each target.
	// Effects is the variance that each input explains of each standardised target.
	Effects [][]float64 `json:"effects"`
}

func (e Estimator) settings(rows, numbers int) Settings {
	s := defaults(rows, numbers)
	s.Steps = cmp.Or(e.Steps, s.Steps)
	s.Rate = cmp.Or(e.Rate, s.Rate)
	if e.Adjust != nil {
		e.Adjust(&s)
	}
	return s
}

// Plan gives each fold a tenth of the rows, or fewer where those already measure a likelihood well.
func (e Estimator) Plan(rows int) (estimator.Plan, error) {
	const mostHeldOut = 4000
	share := min(0.1, mostHeldOut/float64(rows))
	return estimator.Plan{Folds: e.settings(rows, 0).Folds, Share: share, Rotates: true, ScaleOf: encode.RobustScaleOf}, nil
}

// Fit trains the members, calibrates them, and notes how much each input matters.
func (e Estimator) Fit(ctx context.Context, task estimator.Task) (estimator.Fitted, error) {
	var fitted estimator.Fitted
	d := description{Settings: e.settings(task.TableRows, task.Schema.Inputs.Numbers())}
	d.Settings.Folds = len(task.Folds)
	t := training{task: task, all: task.Encode(task.Schema)}
	t.design = design{d.Settings, t.all.Shape()}
	err := t.validate(t.Inputs)
	if err != nil {
		return fitted, err
	}
	fitted.Backend, err = t.run(ctx)
	if err != nil {
		return fitted, err
	}

	weights := t.weights()
	p, err := newPredictor(task.Schema, d, weights)
	if err != nil {
		return fitted, err
	}
	fitted.Members, fitted.Report = t.Members, t.reports[0]
	fitted.Report.Best.Score, err = p.calibrateOn(t.all, task.Folds)
	if err != nil {
		return fitted, err
	}
	effects, err := estimator.Effects(p, task.Schema.Targets.Scales(), task.Inputs, 10_000)
	if err != nil {
		return fitted, err
	}
	p.Effects = make([][]float64, len(effects))
	for input := range effects {
		for _, effect := range effects[input] {
			p.Effects[input] = append(p.Effects[input], effect.Mean)
		}
	}
	fitted.State, err = estimator.NewState(p.description, weights)
	return fitted, err
}

// Open implements the estimators' contract.
func (Estimator) Open(schema encode.Schema, state estimator.State) (estimator.Predictor, error) {
	var d description
	if err := state.Decode(&d); err != nil {
		return nil, err
	}
	unsound := func(c Calibration) bool {
		return len(c.Stretches) != d.Settings.Members || !(slices.Min(c.Stretches) > 0) || math.IsNaN(c.Disagreement)
	}
	p, err := newPredictor(schema, d, state.Weights)
	if err != nil {
		return nil, err
	}
	if len(d.Calibrations) != len(schema.Targets) || slices.ContainsFunc(d.Calibrations, unsound) {
		return nil, encode.ErrDamaged
	}
	return p, nil
}

// Migrate implements the estimators' contract. Format 1 kept the effects with the columns.
func (Estimator) Migrate(format int, _ encode.Schema, state estimator.State) (estimator.State, error) {
	if format > 1 {
		return state, nil
	}
	var first struct {
		Ensemble description
		Columns  struct{ Inputs []struct{ Effects []float64 } }
	}
	if err := state.Decode(&first); err != nil {
		return state, err
	}
	for _, column := range first.Columns.Inputs {
		first.Ensemble.Effects = append(first.Ensemble.Effects, column.Effects)
	}
	return estimator.NewState(first.Ensemble, state.Weights)
}

type predictor struct {
	description
	schema   encode.Schema
	networks *estimator.Evaluator
}

func newPredictor(schema encode.Schema, d description, weights net.Weights) (*predictor, error) {
	shape := estimator.Shape{Inputs: schema.Inputs.Features(), Targets: len(schema.Targets)}
	if err := d.Settings.validate(shape.Inputs); err != nil {
		return nil, err
	}
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	networks, err := estimator.NewEvaluator(device, shape, weights, design{d.Settings, shape}.parameters)
	return &predictor{d, schema, networks}, err
}

func (*predictor) Decomposes() {}

func (p *predictor) Predict(inputs encode.Values) ([][]predictive.Distribution, error) {
	all := p.Settings.membersOf(0, 1)
	predictions := make([][]predictive.Distribution, inputs.Len())
	err := p.networks.Each(p.schema.Inputs.Encode(inputs), func(row, target int, parameters []float64) {
		e := p.Settings.combine(parameters, all, p.Calibrations[target])
		e = e.Widen(p.unexplained(inputs, row, target))
		scale := p.schema.Targets[target].Scale
		predictions[row] = append(predictions[row], e.Affine(scale.Mean, scale.Std))
	})
	return predictions, err
}

// unexplained is the variance of a standardised target that comes from inputs
// which a row lacks, and which the networks never learned to do without.
func (p *predictor) unexplained(inputs encode.Values, row, target int) (variance float64) {
	for i, effects := range p.Effects[:min(len(p.Effects), len(inputs))] {
		if math.IsNaN(inputs[i][row]) && !p.schema.Inputs[i].Flagged && target < len(effects) {
			variance += effects[target]
		}
	}
	return variance
}

// calibrateOn sets the calibrations, and returns the log likelihood of the held-out rows under them.
func (p *predictor) calibrateOn(all estimator.Sample, folds [][]int) (heldOutLL float64, err error) {
	s := p.Settings
	outcomes := make([][][]outcome, len(p.schema.Targets)) // By target and fold.
	for target := range outcomes {
		outcomes[target] = make([][]outcome, len(folds))
	}
	for fold, rows := range folds {
		held := all.Subset(rows)
		data := held.Data()
		err := p.networks.Each(held.X, func(row, target int, parameters []float64) {
			o := outcome{slices.Clone(parameters), held.Y.At(row, target), float64(data.Weight(row))}
			outcomes[target][fold] = append(outcomes[target][fold], o)
		})
		if err != nil {
			return 0, fmt.Errorf("%w: %w", train.ErrDiverged, err)
		}
	}
	for _, folds := range outcomes {
		c := s.calibrate(folds)
		p.Calibrations = append(p.Calibrations, c)
		heldOutLL += s.weightedMean(folds, func(o outcome, members []int) float64 {
			return s.combine(o.parameters, members, c).LogProb(o.y)
		})
	}
	return heldOutLL, nil
}
