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
	scoresBlock := Block{
		Name:    "scores",
		Heading: "Scores",
		Text:    fmt.Sprintf("On %d rows of %s. The model was %s.", scores.Rows, source, m.Training()),
		Tables:  []Table{ScoresTable([]string{m.Method()}, scores)},
	}
	calibrationBlock := Block{
		Name:    "calibration",
		Heading: "Calibration",
		Text: "A calibrated model follows the dashed lines. " +
			"A U-shaped histogram means intervals that are too narrow, and a hump ones that are too wide.",
		Figure: calibration(scores),
	}
	title := "Checks of the model of " + strings.Join(m.Targets(), ", ")
	return Document{Title: title, Blocks: []Block{scoresBlock, calibrationBlock}}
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
	const description = "Coverage of central intervals, and a histogram of the predictive CDF at each outcome."
	f := figure.Row(description, coveragePanel(scores), pitPanel(scores))
	return &f
}

func coveragePanel(scores check.Scores) *figure.Panel {
	bins := len(scores.PIT)
	var stated, covered []float64
	for tail := range bins/2 + 1 {
		stated = append(stated, 1-2*float64(tail)/float64(bins))
		covered = append(covered, scores.Coverage(tail))
	}
	unit := []float64{0, 1}
	return figure.NewPanel("Interval coverage", "stated share", "share of outcomes inside").
		Line("", figure.Black.Dashed(), unit, unit).
		Line("", figure.Blue, stated, covered).
		Points("", figure.Blue, stated, covered)
}

func pitPanel(scores check.Scores) *figure.Panel {
	bins := len(scores.PIT)
	var heights []float64
	for _, count := range scores.PIT {
		heights = append(heights, float64(count))
	}
	floats.Scale(float64(bins)/floats.Sum(heights), heights)
	edges := floats.Span(make([]float64, bins+1), 0, 1)
	return figure.NewPanel("Probability integral transform", "predictive CDF at the outcome", "density").
		Bars(figure.Blue, edges, heights).
		Line("", figure.Black.Dashed(), []float64{0, 1}, []float64{1, 1}).
		YRange(0, max(2, slices.Max(heights)))
}
