package regress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/prior"
)

// Estimator is how vvlib.Fit runs a method on a table. Its fields are those of vvlib.Options.
type Estimator struct {
	Method  string
	Steps   int
	Rate    float64
	Prior   prior.Prior
	Network net.Network
}

// description is the stored state of a fit, but for its weights.
type description struct {
	Settings Settings `json:"settings"`
	// OwnNetwork says that the network is a type of the user's, whose code no file can hold.
	OwnNetwork bool            `json:"own_network,omitempty"`
	Shape      estimator.Shape `json:"shape"`
}

// Plan holds out a tenth of the rows, or fewer where those already measure a likelihood well.
func (Estimator) Plan(rows int) (estimator.Plan, error) {
	const mostHeldOut, mostFlags = 10_000, 1000
	share := min(0.1, mostHeldOut/float64(rows))
	return estimator.Plan{Folds: 1, Share: share, MostFlags: mostFlags, ScaleOf: encode.ScaleOf}, nil
}

func (e Estimator) settings(rows int) (Settings, error) {
	s, err := Defaults(e.Method, rows)
	if err != nil {
		return s, err
	}
	s.Steps = cmp.Or(e.Steps, s.Steps)
	s.Rate = cmp.Or(e.Rate, s.Rate)
	s.Prior = e.Prior
	if mlp, ok := e.Network.(net.MLP); ok {
		s.MLP = mlp
	} else {
		s.Network = e.Network
	}
	// The paper waits 50 epochs. On a small table that is so few steps that
	// training often ends on its first plateau.
	const leastPatientSteps = 1000
	s.Patience = max(s.Patience, leastPatientSteps/schedule.BatchesPerEpoch(rows, s.Batch))
	return s, nil
}

// Fit trains one network, and keeps the weights that scored best on the held-out rows.
func (e Estimator) Fit(ctx context.Context, task estimator.Task) (estimator.Fitted, error) {
	settings, err := e.settings(task.TableRows)
	if err != nil {
		return estimator.Fitted{}, err
	}
	run := Run{
		Seed:     task.Seed,
		Train:    task.Subset(task.Training).Encode(task.Schema),
		HeldOut:  task.Subset(task.Folds[0]).Encode(task.Schema),
		Progress: task.Progress,
	}
	device, err := backend.For(settings.Work(run.Train.Shape()))
	if err != nil {
		return estimator.Fitted{}, err
	}
	trainer, err := NewTrainer(device, settings, run.Train.Shape())
	if err != nil {
		return estimator.Fitted{}, err
	}
	defer trainer.Close()
	result, err := trainer.Fit(ctx, run)
	if err != nil {
		return estimator.Fitted{}, err
	}

	d := description{settings, settings.Network != nil, run.Train.Shape()}
	fitted := estimator.Fitted{Report: result.Report, Backend: backend.Name(device)}
	for _, target := range task.Schema.Targets {
		fitted.Kinds = append(fitted.Kinds, "real numbers")
		estimator.ShiftScores(&fitted.Report, -math.Log(target.Std))
	}
	fitted.State, err = estimator.NewState(d, result.Weights)
	if err != nil {
		return fitted, err
	}
	predictor, err := e.Open(task.Schema, fitted.State)
	if err != nil {
		return fitted, err
	}
	fitted.HeldOut, err = predictor.Predict(task.Inputs.Subset(task.Folds[0]))
	if failure, ok := errors.AsType[*estimator.OutOfRangeError](err); ok {
		err = fmt.Errorf("%s: %w", task.Place(task.Folds[0][failure.Row]), err)
	}
	return fitted, err
}

// Open implements the estimators' contract.
func (e Estimator) Open(schema encode.Schema, state estimator.State) (estimator.Predictor, error) {
	var d description
	if err := state.Decode(&d); err != nil {
		return nil, err
	}
	if d.OwnNetwork {
		if e.Network == nil {
			return nil, errors.New("the model has a network of its author's own; " +
				"load it from Go with vvlib.LoadWithNetwork")
		}
		d.Settings.Network = e.Network
	}
	if d.Shape.Inputs != schema.Inputs.Features() || d.Shape.Targets != len(schema.Targets) {
		return nil, encode.ErrDamaged
	}
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	networks, err := NewPredictor(device, d.Settings, d.Shape, state.Weights)
	if err != nil {
		return nil, err
	}
	return tablePredictor{networks, schema.Inputs, schema.Targets.Scales()}, nil
}

// Migrate keeps the description's own fields, which every format has under the same names.
func (Estimator) Migrate(_ int, _ encode.Schema, state estimator.State) (estimator.State, error) {
	var d description
	if err := state.Decode(&d); err != nil {
		return state, err
	}
	return estimator.NewState(d, state.Weights)
}

// tablePredictor works in a table's own units.
type tablePredictor struct {
	networks *Predictor
	inputs   encode.Columns
	targets  []encode.Scale
}

func (p tablePredictor) Predict(inputs encode.Values) ([][]predictive.Distribution, error) {
	predictions, err := p.networks.Predict(p.inputs.Encode(inputs))
	for _, row := range predictions {
		encode.Restore(row, p.targets)
	}
	return predictions, err
}
