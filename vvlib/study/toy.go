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
	"github.com/vv/vv/vvlib/internal/locality"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
)

const (
	toyRows, toyTestRows = 500, 2000
	toyComponents        = 20
	toyLow, toyHigh      = -4, 14

	// DetlefsenFixed is the toy study's twelfth method: Detlefsen with the loss
	// that the UCI study uses. On the toy problem, "detlefsen" is the misscaled original.
	DetlefsenFixed = "detlefsen-fixed"
)

// toyStudy is the same under both protocols: it neither stops early nor standardises.
func toyStudy() Study {
	return Study{
		Name: "toy", Datasets: []string{"toy"}, Trials: 10,
		Methods: slices.Insert(uciStudy().Methods, 1, DetlefsenFixed),
		Columns: append(scoreColumns(check.Metrics()), "mean_curve", "std_curve"),
		Load: func(_ context.Context, _ string, s Setting) (Task, error) {
			return Task{Cell: func(method string) (Cell, error) {
				settings := toySettings(method, s.Budget)
				return Cell{Settings: settings, Open: func(device compute.Backend) (Runner, error) {
					trainer, err := regress.NewTrainer(device, settings, regress.Shape{Rows: toyRows, Inputs: 1, Targets: 1})
					return toyRunner{trainer}, err
				}}, nil
			}}, nil
		},
	}
}

func toySettings(method string, budget Budget) regress.Settings {
	s := regressionSettings(strings.TrimSuffix(method, "-fixed"), toyRows)
	s.MLP.Activation = net.Sigmoidal
	// One batch holds every row, with room to spare for whole tiles.
	s.Batch, s.Steps, s.Draws, s.Patience = 512, regressionSteps(budget, 6000), 50, 0
	s.PriorOptions.Components = toyComponents
	s.PriorOptions.Shape, s.PriorOptions.Rate = toyStandardPrior()
	if s.Method != "detlefsen" {
		s.Rate = 5e-3
		return s
	}
	s.Detlefsen.WarmUp, s.Detlefsen.VarianceRate, s.Detlefsen.Centres = 5.0/6, 1e-3, 10
	s.Detlefsen.Repeat, s.Detlefsen.Misscaled = true, method != DetlefsenFixed
	s.Detlefsen.MeanBatches = locality.Sampler{Anchors: 1, Picks: 50, Neighbours: 60}
	s.Detlefsen.VarianceBatches = locality.Sampler{Anchors: 3, Picks: 7, Neighbours: 10}
	return s
}

// toyStandardPrior is the maximum-likelihood Gamma of the true precisions on [0, 10].
func toyStandardPrior() (shape, rate float64) {
	var precisions []float64
	for _, x := range ToyGrid() {
		if 0 <= x && x <= 10 {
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
func ToyGrid() []float64 { return floats.Span(make([]float64, 250), toyLow, toyHigh) }

// ToyData is the training table of a trial.
func ToyData(trial int) *table.Table { return dataset.Toy(toyRows, trialSeed(trial)) }

// Curve reads a toy trial's "mean_curve" or "std_curve", which run along ToyGrid.
func (t Trial) Curve(column string) []float64 {
	return xslices.Map(strings.Fields(t.Values[column]), numtext.Parse)
}

// MeanCurve is the mean and standard deviation of a curve over a toy method's trials.
func (r *Results) MeanCurve(method, column string) (mean, spread []float64) {
	at := make([][]float64, len(ToyGrid()))
	for _, t := range r.Trials {
		if t.Method == method {
			curve := t.Curve(column)
			for i := range min(len(at), len(curve)) {
				at[i] = append(at[i], curve[i])
			}
		}
	}
	for _, values := range at {
		m, s := stat.MeanStdDev(values, nil)
		mean, spread = append(mean, m), append(spread, s)
	}
	return mean, spread
}

type toyRunner struct{ *regress.Trainer }

func (r toyRunner) Run(ctx context.Context, trial int) (map[string]string, error) {
	column := func(values []float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }
	sample := func(t *table.Table) regress.Sample {
		return regress.Sample{X: column(t.Columns[0].Numbers), Y: column(t.Columns[1].Numbers)}
	}
	run := regress.Run{Seed: trialSeed(trial), Train: sample(ToyData(trial)), FarVariance: []float64{3.5 * 3.5}}
	if r.Method != "detlefsen" {
		run.PseudoInputs = column(floats.Span(make([]float64, toyComponents), toyLow, toyHigh))
	}
	result, err := r.Fit(ctx, run)
	if err != nil {
		return nil, err
	}

	fresh := sample(dataset.Toy(toyTestRows, run.Seed+1))
	var x mat.Dense
	x.Stack(fresh.X, column(ToyGrid()))
	predictions, err := predict(r.Trainer, result.Weights, &x)
	if err != nil {
		return nil, err
	}
	values := scoreValues(check.Metrics(), score(predictions[:toyTestRows], fresh.Y, run.Seed), result.Report)
	var means, stds []string
	for _, row := range predictions[toyTestRows:] {
		means = append(means, strconv.FormatFloat(row[0].Mean(), 'f', 2, 64))
		stds = append(stds, strconv.FormatFloat(math.Sqrt(row[0].Variance()), 'g', 3, 64))
	}
	values["mean_curve"], values["std_curve"] = strings.Join(means, " "), strings.Join(stds, " ")
	return values, nil
}
