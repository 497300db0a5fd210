package study

import (
	"context"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/train"
)

func uciStudy() Study {
	s := Study{Name: "uci", Trials: 20, Columns: scoreColumns(check.Metrics()), load: loadUCI}
	s.Methods, s.labels = regressionMethods()
	for _, set := range (dataset.Store{}).Sets() {
		if set.IsTable() {
			s.Datasets = append(s.Datasets, set.Name)
		}
	}
	return s
}

func loadUCI(ctx context.Context, name string, c conditions) (task, error) {
	set, err := c.Store.Named(name)
	if err != nil {
		return task{}, err
	}
	t, checksum, err := c.Store.Table(ctx, set)
	if err != nil {
		return task{}, err
	}
	inputs := xslices.Iota(0, set.Inputs)
	if c.Protocol == Published && set.PublishedInputs != nil {
		inputs = set.PublishedInputs
	}
	var all regress.Sample
	all.X, err = matrixOf(t, inputs...)
	if err != nil {
		return task{}, err
	}
	all.Y, err = matrixOf(t, xslices.Iota(set.Inputs, set.Targets)...)
	if err != nil {
		return task{}, err
	}
	shape := all.Shape()
	shape.Rows = len(splitRows(set.Rows, c.Protocol, 0).train)

	return task{Checksum: checksum, Cell: func(method string) (cell, error) {
		settings, err := regress.Defaults(method, set.Rows)
		settings.Steps = regressionSteps(c.Budget, settings.Steps)
		open := func(device compute.Backend) (trialRunner, error) {
			trainer, err := regress.NewTrainer(device, settings, shape)
			return uciRunner{trainer, all, c.Protocol}, err
		}
		return cell{Settings: settings, Open: open}, err
	}}, nil
}

// split holds the rows that train, those that decide when to stop, and those that are scored.
type split struct{ train, stop, test []int }

// splitRows gives both protocols the same test rows.
func splitRows(rows int, protocol Protocol, seed uint64) split {
	test, rest := takeTenth(random.Stream(seed, "split").Perm(rows))
	if protocol == Published {
		return split{train: rest, stop: test, test: test}
	}
	stop, rest := takeTenth(rest)
	return split{train: rest, stop: stop, test: test}
}

// takeTenth rounds up.
func takeTenth(rows []int) (tenth, rest []int) {
	n := (len(rows) + 9) / 10
	return rows[:n], rows[n:]
}

type uciRunner struct {
	*regress.Trainer
	all      regress.Sample
	protocol Protocol
}

// prepare standardises a trial's rows, all but the test targets.
func (u uciRunner) prepare(seed uint64) (run regress.Run, test regress.Sample, yScales []encode.Scale) {
	rows := splitRows(u.all.Shape().Rows, u.protocol, seed)
	raw := u.all.Subset(rows.train)
	xScales := encode.ScalesOf(raw.X)
	yScales = encode.ScalesOf(raw.Y)
	standardize := func(s regress.Sample) regress.Sample {
		return regress.Sample{X: encode.Standardize(s.X, xScales), Y: encode.Standardize(s.Y, yScales)}
	}

	run = regress.Run{Seed: seed, Train: standardize(raw), HeldOut: standardize(u.all.Subset(rows.stop))}
	if u.protocol == Published { // The raw variance, where the standardised one belongs.
		run.FarVariance = xslices.Map(yScales, func(s encode.Scale) float64 { return s.Std * s.Std })
	}
	test = u.all.Subset(rows.test)
	test.X = encode.Standardize(test.X, xScales)
	return run, test, yScales
}

func (u uciRunner) Run(ctx context.Context, trial int) (map[string]string, error) {
	run, test, yScales := u.prepare(trialSeed(trial))
	result, err := u.Fit(ctx, run)
	if err != nil {
		return nil, err
	}

	// The authors' code restored the best weights only on stopping early, and never for Detlefsen.
	weights := result.Weights
	if u.protocol == Published && (result.Stop != train.Converged || u.Method == detlefsen) {
		weights = result.Last
	}
	predictions, err := predict(u.Trainer, weights, test.X)
	if err != nil {
		return nil, err
	}
	for _, row := range predictions {
		encode.Restore(row, yScales)
	}
	scores := score(predictions, test.Y, run.Seed)
	if u.protocol == Published {
		scores.LL = result.PeakScore() // The best of all epochs, in standardised units.
		for _, s := range yScales {
			scores.LL -= math.Log(s.Std)
		}
	}
	return scoreValues(check.Metrics(), scores, result.Report), nil
}
