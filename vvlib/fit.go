package vvlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/ensemble"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

// MinRows is the fewest rows that Fit takes.
const MinRows = 20

// Fit trains a model on a table of numbers, categories and dates. Each network
// holds a tenth of the rows out, and keeps the weights that scored best on them.
//
// The same table, options and backend give the same model on a given machine.
func Fit(ctx context.Context, t *table.Table, options Options) (*Model, error) {
	r, err := assignRoles(t, options)
	if err != nil {
		return nil, err
	}
	if options.Method, err = methodNamed(options.method()); err != nil {
		return nil, err
	}
	f := fitting{Options: options, roles: r}
	if f.table, f.unlabelled, err = usableRows(t, r); err != nil {
		return nil, err
	}
	fit := f.single
	if options.Method == ensemble.Name {
		fit = f.ensemble
	}
	model, err := fit(ctx)
	if errors.Is(err, train.ErrDiverged) {
		err = fmt.Errorf("%s: %w; try a lower learning rate, and look for wild values", t.Source, err)
	}
	return model, err
}

type fitting struct {
	Options
	roles      roles
	table      *table.Table
	unlabelled int
}

// share is a tenth, or less where that many rows already measure a likelihood well.
func (f fitting) share(mostRows float64) float64 { return min(0.1, mostRows/float64(f.table.Len())) }

// ownHeldOut encodes the user's held-out table.
func (f fitting) ownHeldOut(s schema) (regress.Sample, error) {
	t, err := s.labelled(f.HeldOut)
	if err != nil {
		return regress.Sample{}, err
	}
	return s.sample(t, nil)
}

// single fits one of the named methods.
func (f fitting) single(ctx context.Context) (*Model, error) {
	settings, err := f.settings(f.table.Len())
	if err != nil {
		return nil, err
	}
	training, heldOut := f.table, f.HeldOut
	if heldOut == nil {
		p, err := partitionRows(f.table, f.roles, f.Seed, 1, f.share(10_000))
		if err != nil {
			return nil, err
		}
		training, heldOut = f.table.Subset(p.after(0)), f.table.Subset(p.fold(0))
	}
	d, weights := description{Settings: settings, OwnNetwork: settings.Network != nil}, rowWeights(training, f.roles)
	if d.Schema, err = learnSchema(training, f.roles, weights, regress.ScaleOf); err != nil {
		return nil, err
	}
	run := regress.Run{Seed: f.Seed, Progress: f.Progress}
	if run.Train, err = d.Schema.sample(training, weights); err != nil {
		return nil, err
	}
	if f.HeldOut != nil {
		run.HeldOut, err = f.ownHeldOut(d.Schema)
	} else {
		run.HeldOut, err = d.Schema.sample(heldOut, rowWeights(heldOut, f.roles))
	}
	if err != nil {
		return nil, err
	}

	d.Shape = run.Train.Shape()
	result, device, err := trainOne(ctx, settings, run)
	if err != nil {
		return nil, err
	}
	d.Training = f.summarize(result.Report, d, run.HeldOut.Shape().Rows, device)
	return newMeasuredModel(d, result.Weights, run.Train)
}

func trainOne(ctx context.Context, settings regress.Settings, run regress.Run) (result regress.Result, deviceName string, err error) {
	device, err := backend.ForTraining()
	if err != nil {
		return result, "", err
	}
	backend.Advise(device)
	trainer, err := regress.NewTrainer(device, settings, run.Train.Shape())
	if err != nil {
		return result, "", err
	}
	defer trainer.Close()
	if result, err = trainer.Fit(ctx, run); err == nil && math.IsInf(result.Best.Score, 0) {
		err = fmt.Errorf("%w: no check of the held-out rows gave a finite likelihood in %d steps", train.ErrDiverged, result.Steps)
	}
	return result, backend.Name(device), err
}

func (f fitting) ensemble(ctx context.Context) (*Model, error) {
	if f.Prior != nil || f.Network != nil {
		return nil, errors.New("the ensemble has no prior or network to replace; name a method such as vbem-star")
	}
	var d description
	var err error
	weights := rowWeights(f.table, f.roles)
	if d.Schema, err = learnSchema(f.table, f.roles, weights, regress.RobustScaleOf); err != nil {
		return nil, err
	}
	settings := ensemble.Defaults(f.table.Len(), d.Schema.numbers())
	settings.Steps, settings.Rate = cmp.Or(f.Steps, settings.Steps), cmp.Or(f.Rate, settings.Rate)
	if f.Adjust != nil {
		f.Adjust(&settings)
	}
	run := ensemble.Run{Seed: f.Seed, Progress: f.Progress}
	if run.All, err = d.Schema.sample(f.table, weights); err != nil {
		return nil, err
	}
	d.Shape = run.All.Shape()
	if err = f.holdOutFolds(&run, d.Schema, settings.Folds); err != nil {
		return nil, err
	}

	result, err := ensemble.Fit(ctx, settings, run)
	if err != nil {
		return nil, err
	}
	d.Ensemble, d.Settings.Method = &result.Model, ensemble.Name
	report := result.Reports[0]
	report.Best.Score = result.HeldOutLL
	d.Training = f.summarize(report, d, len(slices.Concat(run.Folds...)), result.Backend)
	d.Training.Members = settings.Members
	return newMeasuredModel(d, result.Weights, run.All)
}

func (f fitting) holdOutFolds(run *ensemble.Run, s schema, folds int) error {
	if f.HeldOut != nil {
		own, err := f.ownHeldOut(s)
		if err == nil {
			run.Folds, run.All = [][]int{xslices.Iota(f.table.Len(), own.Shape().Rows)}, run.All.Append(own)
		}
		return err
	}
	if f.roles.time >= 0 {
		folds = 1 // No member may learn from what comes after its held-out rows.
	}
	p, err := partitionRows(f.table, f.roles, f.Seed, folds, f.share(4000))
	for fold := range p.ends {
		run.Folds = append(run.Folds, p.fold(fold))
	}
	return err
}

// newMeasuredModel also notes how much each input matters, for rows that later lack it.
func newMeasuredModel(d description, weights net.Weights, sample regress.Sample) (*Model, error) {
	m, err := newModel(d, weights)
	if err != nil || d.Ensemble == nil {
		return m, err
	}
	effects, err := m.effects(sample.X, 10_000)
	for i, e := range effects {
		m.description.Schema.Inputs[i].Effects = e.mean
	}
	return m, err
}
