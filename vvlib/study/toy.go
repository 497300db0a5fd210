package study

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/locality"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

// The toy problem's settings are those of the authors' code, but for the test rows.
const (
	toyRows       = 500
	toyTestRows   = 2000 // Fresh rows, on which a trial is scored.
	toySteps      = 6000
	toyBatch      = 512 // Holds every row, with room to spare for whole tiles.
	toyRate       = 5e-3
	toyDraws      = 50  // Of the precision, where a loss needs them.
	toyComponents = 20  // Of a mixture prior.
	toyFarStd     = 3.5 // What Detlefsen predicts far from the data.

	toyDataLow, toyDataHigh = 0, 10  // Where the training inputs lie.
	toyGridLow, toyGridHigh = -4, 14 // Where the curves and the pseudo-inputs lie.
	toyGridPoints           = 250
)

const (
	detlefsen = "detlefsen"
	// detlefsenFixed is the toy study's twelfth method: Detlefsen with the loss that
	// the UCI study uses. On the toy problem, "detlefsen" is the misscaled original.
	detlefsenFixed = "detlefsen-fixed"
)

// toyStudy is the same under both protocols: it neither stops early nor standardises.
func toyStudy() Study {
	methods, labels := regressionMethods()
	labels[detlefsenFixed] = "Detlefsen, fixed"
	return Study{
		Name:     "toy",
		Datasets: []string{"toy"},
		Methods:  slices.Insert(methods, 1, detlefsenFixed),
		Trials:   10,
		Columns:  append(scoreColumns(check.Metrics()), "mean_curve", "std_curve"),
		labels:   labels,
		load:     loadToy,
	}
}

func loadToy(_ context.Context, _ string, c conditions) (task, error) {
	return task{Cell: func(method string) (cell, error) {
		settings, err := toySettings(method, c.Budget)
		open := func(device compute.Backend) (trialRunner, error) {
			trainer, err := regress.NewTrainer(device, settings, estimator.Shape{Rows: toyRows, Inputs: 1, Targets: 1})
			return toyRunner{trainer}, err
		}
		return cell{Settings: settings, Open: open}, err
	}}, nil
}

func toySettings(method string, budget train.Budget) (regress.Settings, error) {
	base := method
	if method == detlefsenFixed {
		base = detlefsen
	}
	s, err := regress.Defaults(base, toyRows)
	if err != nil {
		return s, err
	}
	s.MLP.Activation = net.Sigmoidal
	s.Batch = toyBatch
	s.Steps = regressionSteps(budget, toySteps)
	s.Draws = toyDraws
	s.Patience = 0 // Never stop early.
	s.PriorOptions.Components = toyComponents
	s.PriorOptions.Shape, s.PriorOptions.Rate = toyStandardPrior()
	if base != detlefsen {
		s.Rate = toyRate
		return s, nil
	}
	s.Detlefsen.WarmUp = 5000.0 / toySteps
	s.Detlefsen.VarianceRate = 1e-3
	s.Detlefsen.Centres = 10
	s.Detlefsen.Repeat = true
	s.Detlefsen.Misscaled = method == detlefsen
	s.Detlefsen.MeanBatches = locality.Sampler{Anchors: 1, Picks: 50, Neighbours: 60}
	s.Detlefsen.VarianceBatches = locality.Sampler{Anchors: 3, Picks: 7, Neighbours: 10}
	return s, nil
}

// toyStandardPrior is the maximum-likelihood Gamma of the true precisions inside the data.
func toyStandardPrior() (shape, rate float64) {
	var precisions []float64
	for _, x := range ToyGrid() {
		if toyDataLow <= x && x <= toyDataHigh {
			precisions = append(precisions, math.Pow(dataset.ToyStd(x), -2))
		}
	}
	mean := stat.Mean(precisions, nil)
	gap := math.Log(mean / stat.GeometricMean(precisions, nil))
	shape = 1
	for range 100 { // Solves log a − ψ(a) = gap, whose left side is close to 1/2a.
		shape *= (math.Log(shape) - mathext.Digamma(shape)) / gap
	}
	// Rounded, so that the settings are the same on every processor.
	return math.Round(shape*1e6) / 1e6, math.Round(shape/mean*1e6) / 1e6
}

// ToyGrid is where the toy study's curves are evaluated.
func ToyGrid() []float64 { return toySpan(toyGridPoints) }

func toySpan(points int) []float64 {
	return floats.Span(make([]float64, points), toyGridLow, toyGridHigh)
}

// ToyData is the training table of a trial.
func ToyData(trial int) *table.Table { return dataset.Toy(toyRows, trialSeed(trial)) }

// Curve reads a toy trial's "mean_curve" or "std_curve", which run along ToyGrid.
func (t Trial) Curve(column string) []float64 {
	return xslices.Map(strings.Fields(t.Values[column]), numtext.Parse)
}

// MeanCurve is the mean and standard deviation of a curve over a toy method's trials.
func (r *Results) MeanCurve(method, column string) (mean, spread []float64) {
	atPoint := make([][]float64, toyGridPoints) // [points][trials]
	for _, t := range r.Trials {
		if t.Method != method {
			continue
		}
		curve := t.Curve(column)
		for i := range min(toyGridPoints, len(curve)) {
			atPoint[i] = append(atPoint[i], curve[i])
		}
	}
	mean = make([]float64, toyGridPoints)
	spread = make([]float64, toyGridPoints)
	for i, values := range atPoint {
		mean[i], spread[i] = stat.MeanStdDev(values, nil)
	}
	return mean, spread
}

type toyRunner struct{ *regress.Trainer }

func columnOf(values []float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }

func toySample(t *table.Table) regress.Sample {
	return regress.Sample{X: columnOf(t.Columns[0].Numbers), Y: columnOf(t.Columns[1].Numbers)}
}

func (r toyRunner) Run(ctx context.Context, trial int) (map[string]string, error) {
	run := regress.Run{
		Seed:        trialSeed(trial),
		Train:       toySample(ToyData(trial)),
		FarVariance: []float64{toyFarStd * toyFarStd},
	}
	if r.Method != detlefsen {
		run.PseudoInputs = columnOf(toySpan(toyComponents))
	}
	result, err := r.Fit(ctx, run)
	if err != nil {
		return nil, err
	}

	test := toySample(dataset.Toy(toyTestRows, run.Seed+1))
	var x mat.Dense
	x.Stack(test.X, columnOf(ToyGrid()))
	predictions, err := predict(r.Trainer, result.Weights, &x)
	if err != nil {
		return nil, err
	}
	atTest, atGrid := predictions[:toyTestRows], predictions[toyTestRows:]

	values := scoreValues(check.Metrics(), score(atTest, test.Y, run.Seed), result.Report)
	var means, stds []string
	for _, row := range atGrid {
		means = append(means, strconv.FormatFloat(row[0].Mean(), 'f', 2, 64))
		stds = append(stds, strconv.FormatFloat(math.Sqrt(row[0].Variance()), 'g', 3, 64))
	}
	values["mean_curve"] = strings.Join(means, " ")
	values["std_curve"] = strings.Join(stds, " ")
	return values, nil
}
