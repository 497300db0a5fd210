package study

import (
	"context"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/train"
)

func uciStudy() Study {
	s := Study{Name: "uci", Trials: 20, Columns: scoreColumns(check.Metrics()), Load: loadUCI}
	for _, set := range dataset.All() {
		if set.IsTable() {
			s.Datasets = append(s.Datasets, set.Name)
		}
	}
	for _, m := range regress.Methods() {
		s.Methods = append(s.Methods, m.Name)
	}
	return s
}

func loadUCI(ctx context.Context, name string, s Setting) (Task, error) {
	set, err := dataset.Named(name)
	if err != nil {
		return Task{}, err
	}
	t, checksum, err := s.Store.Table(ctx, set)
	if err != nil {
		return Task{}, err
	}
	inputs := xslices.Iota(0, set.Inputs)
	if s.Protocol == Published && set.PublishedInputs != nil {
		inputs = set.PublishedInputs
	}
	var all regress.Sample
	if all.X, err = matrixOf(t, inputs...); err != nil {
		return Task{}, err
	}
	if all.Y, err = matrixOf(t, xslices.Iota(set.Inputs, set.Targets)...); err != nil {
		return Task{}, err
	}

	return Task{Checksum: checksum, Cell: func(method string) (Cell, error) {
		settings := regressionSettings(method, set.Rows)
		settings.Steps = regressionSteps(s.Budget, settings.Steps)
		return Cell{Settings: settings, Open: func(device compute.Backend) (Runner, error) {
			shape := all.Shape()
			shape.Rows = len(splitRows(set.Rows, s.Protocol, 0).train)
			trainer, err := regress.NewTrainer(device, settings, shape)
			return uciRunner{trainer, all, s.Protocol}, err
		}}, nil
	}}, nil
}

type split struct{ train, stop, test []int }

// splitRows gives both protocols the same test rows.
func splitRows(rows int, protocol Protocol, seed uint64) split {
	tenth := func(rows []int) (part, rest []int) {
		n := (len(rows) + 9) / 10
		return rows[:n], rows[n:]
	}
	var s split
	s.test, s.train = tenth(random.Stream(seed, "split").Perm(rows))
	s.stop = s.test
	if protocol == Corrected {
		s.stop, s.train = tenth(s.train)
	}
	return s
}

type uciRunner struct {
	*regress.Trainer
	all      regress.Sample
	protocol Protocol
}

// prepare standardises a trial's rows, all but the test targets.
func (u uciRunner) prepare(seed uint64) (run regress.Run, test regress.Sample, yScales []regress.Scale) {
	rows := splitRows(u.all.Shape().Rows, u.protocol, seed)
	raw, test := u.all.Subset(rows.train), u.all.Subset(rows.test)
	xScales, yScales := regress.ScalesOf(raw.X), regress.ScalesOf(raw.Y)
	standardize := func(s regress.Sample) regress.Sample {
		return regress.Sample{X: regress.Standardize(s.X, xScales), Y: regress.Standardize(s.Y, yScales)}
	}

	run = regress.Run{Seed: seed, Train: standardize(raw), HeldOut: standardize(u.all.Subset(rows.stop))}
	if u.protocol == Published { // The raw variance, where the standardised one belongs.
		run.FarVariance = xslices.Map(yScales, func(s regress.Scale) float64 { return s.Std * s.Std })
	}
	test.X = regress.Standardize(test.X, xScales)
	return run, test, yScales
}

func (u uciRunner) Run(ctx context.Context, trial int) (map[string]string, error) {
	run, test, yScales := u.prepare(trialSeed(trial))
	result, err := u.Fit(ctx, run)
	if err != nil {
		return nil, err
	}

	weights := result.Weights
	if u.protocol == Published && (result.Stop != train.Converged || u.Method == "detlefsen") {
		weights = result.Last
	}
	predictions, err := predict(u.Trainer, weights, test.X)
	if err != nil {
		return nil, err
	}
	for _, row := range predictions {
		regress.Restore(row, yScales)
	}
	scores := score(predictions, test.Y, run.Seed)
	if u.protocol == Published {
		scores.LL = result.PeakScore()
		for _, s := range yScales {
			scores.LL -= math.Log(s.Std)
		}
	}
	return scoreValues(check.Metrics(), scores, result.Report), nil
}
