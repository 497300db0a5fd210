package vae

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/images"
)

const (
	// mostCalibrationImages are enough for a p-value of 0.001.
	mostCalibrationImages = 1000
	// An image whose p-value is above usualPValue gets no sign, unless it is odder than every held-out image.
	usualPValue = 0.05
)

// usual is what the held-out images were like.
type usual struct {
	// Measures is the Normal that fits their measures.
	Measures normal `json:"measures"`
	// Scores has each one's distance from the Normal that fits the others, in rising order.
	Scores []float64 `json:"scores"`
}

type anomaly struct {
	score, pValue float64
	sign          string // What the measure that is furthest from usual says; empty for a usual image.
}

// Anomalies says how unlike the held-out images of the fit each image is, in either direction: a blank
// or a blurred image is as odd as a damaged one.
//
// A score is a Mahalanobis distance, among a few measures of the image's code and of the error of its
// reconstruction. Usual images score about 2. A p-value is the share of the held-out images, and this one,
// that score as high. So about 1% of images like those of the fit get a p-value of 0.01 or less.
func (m *Model) Anomalies(ctx context.Context, set images.Set) (scores, pValues []float64, err error) {
	found, err := m.anomalies(ctx, set)
	for _, a := range found {
		scores, pValues = append(scores, a.score), append(pValues, a.pValue)
	}
	return scores, pValues, err
}

func (m *Model) anomalies(ctx context.Context, set images.Set) ([]anomaly, error) {
	if m.description.Usual == nil {
		return nil, errors.New("the model has no anomaly score; fit it again to give it one")
	}
	set, err := m.accept(set)
	if err != nil {
		return nil, err
	}
	var found []anomaly
	err = m.eachMeasured(ctx, set, func(measured []float64) { found = append(found, m.description.Usual.judge(measured)) })
	return found, err
}

// eachMeasured visits the measures of each image of an accepted set, in order.
func (m *Model) eachMeasured(ctx context.Context, set images.Set, visit func([]float64)) error {
	graph, err := m.inspector()
	if err != nil {
		return err
	}
	return graph.Each(ctx, set.Pixels, m.streamsOf(set), func(i int, outputs [][]float32, _ *rand.Rand) {
		summary, rest := summaryOf(outputs)
		visit(inspect(set.Size, set.At(i), summary, rest[0], m.description.CodePrior).measured())
	})
}

func (u *usual) judge(measured []float64) anomaly {
	a := anomaly{score: u.Measures.distance(measured)}
	if math.IsNaN(a.score) { // The image is so far out that the networks overflow.
		a.score = math.Inf(1)
	}
	lower, _ := slices.BinarySearch(u.Scores, a.score)
	a.pValue = float64(len(u.Scores)-lower+1) / float64(len(u.Scores)+1)

	if a.pValue > usualPValue && lower < len(u.Scores) {
		return a
	}
	furthest := 0.0
	for j, value := range measured {
		deviation := (value - u.Measures.Mean[j]) / floats.Norm(u.Measures.rootRow(j), 2) // In standard deviations.
		switch {
		case deviation > furthest:
			furthest, a.sign = deviation, measures[j].high
		case -deviation > furthest:
			furthest, a.sign = -deviation, measures[j].low
		}
	}
	return a
}

// calibrate needs the code prior. Each image is scored without its own part in the
// Normal, as a new image is, so that the p-values of a small set hold too.
func (m *Model) calibrate(ctx context.Context, heldOut images.Set) error {
	var rows [][]float64
	err := m.eachMeasured(ctx, heldOut.First(mostCalibrationImages), func(measured []float64) {
		rows = append(rows, measured)
	})
	if err != nil {
		return err
	}
	all, err := fitMeasures(rows)
	if err != nil {
		return err
	}
	u := usual{Measures: *all}
	for i, row := range rows {
		others, err := fitMeasures(slices.Concat(rows[:i], rows[i+1:]))
		if err != nil {
			return err
		}
		u.Scores = append(u.Scores, others.distance(row))
	}
	slices.Sort(u.Scores)
	m.description.Usual = &u
	return nil
}

// fitMeasures widens each variance as if one more image had been e times off, since the measures are logarithms.
// That is nothing among many images, and keeps a few from claiming to know the spread.
func fitMeasures(rows [][]float64) (*normal, error) {
	return fitNormal(mat.NewDense(len(rows), len(measures), slices.Concat(rows...)), 1/float64(len(rows)))
}
