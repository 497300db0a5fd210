package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/figure"
)

// ForCheck reports a model's scores on a table. Its blocks are "scores" and "calibration".
func ForCheck(m *vvlib.Model, source string, scores check.Scores) Document {
	return Document{Title: "Checks of the model of " + strings.Join(m.Targets(), ", "), Blocks: []Block{
		{
			Name: "scores", Heading: "Scores", Tables: []Table{ScoresTable([]string{m.Method()}, scores)},
			Text: fmt.Sprintf("On %d rows of %s. The model was %s.", scores.Rows, source, m.Training()),
		},
		{
			Name: "calibration", Heading: "Calibration", Figure: calibration(scores),
			Text: "A calibrated model follows the dashed lines. A U-shaped histogram means intervals that are too narrow, and a hump ones that are too wide.",
		},
	}}
}

// ScoresTable has a row for each named model, of which there must be one at least.
func ScoresTable(names []string, scores ...check.Scores) Table {
	t := Table{Header: []string{"Method"}}
	for _, name := range names {
		t.Rows = append(t.Rows, Cells(name))
	}
	for _, metric := range scores[0].Metrics() {
		t.Header = append(t.Header, metric.Label)
		for i := range scores {
			t.Rows[i] = append(t.Rows[i], Cell{Text: threeDigits(*metric.Of(&scores[i]))})
		}
	}
	return t
}

// threeDigits keeps whole numbers up to a million whole.
func threeDigits(value float64) string {
	if size := math.Abs(value); 999 < size && size < 1e6 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func calibration(scores check.Scores) *figure.Figure {
	var stated, covered, heights []float64
	for tail := range check.Bins/2 + 1 {
		stated, covered = append(stated, 1-2*float64(tail)/check.Bins), append(covered, scores.Coverage(tail))
	}
	for _, count := range scores.PIT {
		heights = append(heights, float64(count))
	}
	floats.Scale(check.Bins/floats.Sum(heights), heights)
	unit := []float64{0, 1}
	f := figure.Row("Coverage of central intervals, and a histogram of the predictive CDF at each outcome.",
		figure.NewPanel("Interval coverage", "stated share", "share of outcomes inside").
			Line("", figure.Black.Dashed(), unit, unit).Line("", figure.Blue, stated, covered).Points("", figure.Blue, stated, covered),
		figure.NewPanel("Probability integral transform", "predictive CDF at the outcome", "density").
			Bars(figure.Blue, floats.Span(make([]float64, check.Bins+1), 0, 1), heights).
			Line("", figure.Black.Dashed(), unit, []float64{1, 1}).YRange(0, max(2, slices.Max(heights))))
	return &f
}
