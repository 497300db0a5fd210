package study

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

// quickShare is the part of the paper's steps that the quick budget takes.
const quickShare = 0.05

// regressionMethods lists the paper's methods, and what its tables call them.
func regressionMethods() (names []string, labels map[string]string) {
	labels = map[string]string{}
	for _, m := range regress.Methods() {
		names = append(names, m.Name)
		labels[m.Name] = m.Label
	}
	return names, labels
}

// regressionSteps gives every budget but Quick the paper's steps, since regression is cheap.
func regressionSteps(b train.Budget, paper int) int {
	if b == Quick {
		return int(quickShare * float64(paper))
	}
	return paper
}

// matrixOf gathers columns of numbers.
func matrixOf(t *table.Table, columns ...int) (*mat.Dense, error) {
	m := mat.NewDense(t.Len(), len(columns), nil)
	for j, column := range columns {
		values, err := t.Numbers(column)
		if err != nil {
			return nil, err
		}
		m.SetCol(j, values)
	}
	return m, nil
}

func predict(trainer *regress.Trainer, weights net.Weights, x *mat.Dense) ([][]predictive.Distribution, error) {
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	predictor, err := regress.NewPredictor(device, trainer.Settings, trainer.Shape, weights)
	if err != nil {
		return nil, err
	}
	predictions, err := predictor.Predict(x)
	if _, overflowed := errors.AsType[*estimator.OutOfRangeError](err); overflowed {
		return nil, fmt.Errorf("%w: %w", train.ErrDiverged, err)
	}
	return predictions, err
}

func score(predictions [][]predictive.Distribution, outcomes *mat.Dense, seed uint64) check.Scores {
	tally := check.NewTally(seed)
	for i, row := range predictions {
		tally.Add(row, outcomes.RawRowView(i))
	}
	return tally.Scores()
}
