package report

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/figure"
)

const chanceLabel = "what chance allows"

// calibrationBlock has a row of plots for each target.
func calibrationBlock(targets []vvlib.Diagnosis) Block {
	const description = "Coverage of central intervals, and a histogram of the predictive CDF at each outcome."
	var rows [][]*figure.Panel
	for _, d := range targets {
		rows = append(rows, []*figure.Panel{coveragePanel(d), pitPanel(d)})
	}
	f := figure.Row(description, rows[0]...)
	f.Rows = rows
	return Block{
		Name: "calibration", Heading: "Calibration", Figure: &f,
		Text: "A calibrated model follows the dashed lines, and chance keeps each point and bar inside the grey band " +
			"199 times in 200. A U-shaped histogram means intervals that are too narrow, a hump ones that are too " +
			"wide, and a slope predictions that are too high or too low.",
	}
}

// coveragePanel plots the gap from the stated share, in which a few points show where a diagonal would hide them.
func coveragePanel(d vvlib.Diagnosis) *figure.Panel {
	bins := len(d.Scores.PIT)
	var stated, gaps, lower, upper, beyondStated, beyondGaps []float64 // In percent.
	for tail := range bins/2 + 1 {
		level := 1 - 2*float64(tail)/float64(bins)
		covered := d.Scores.Coverage(tail)
		low, high := d.Scores.ChanceRange(level)
		stated, gaps = append(stated, 100*level), append(gaps, 100*(covered-level))
		lower, upper = append(lower, 100*(low-level)), append(upper, 100*(high-level))
		if covered < low || covered > high {
			beyondStated, beyondGaps = append(beyondStated, 100*level), append(beyondGaps, 100*(covered-level))
		}
	}
	const leastReach = 10 // Points on each side, so that a gap too small to matter looks it.
	all := slices.Concat(gaps, lower, upper)
	reach := 1.05 * max(leastReach, slices.Max(all), -slices.Min(all))
	return figure.NewPanel("Coverage of "+d.Target, "stated level of the interval, %", "covered less stated, points").
		Between(chanceLabel, figure.Gray, stated, lower, upper).
		Line("", figure.Black.Dashed(), []float64{0, 100}, []float64{0, 0}).
		Line("", figure.Blue, stated, gaps).
		Points("", figure.Blue, stated, gaps).
		Points("beyond chance", figure.Orange, beyondStated, beyondGaps).
		YRange(-reach, reach)
}

func pitPanel(d vvlib.Diagnosis) *figure.Panel {
	heights := pitDensity(d.Scores)
	bins := float64(len(heights))
	edges := floats.Span(make([]float64, len(heights)+1), 0, 1)
	low, high := d.Scores.ChanceRange(1 / bins)
	low, high = low*bins, high*bins

	unit := []float64{0, 1}
	panel := figure.NewPanel("Probability integral transform", "predictive CDF at the outcome", "density").
		Between(chanceLabel, figure.Gray, unit, []float64{low, low}, []float64{high, high})
	for bin, height := range heights {
		style := figure.Blue
		if height < low*(1-1e-9) || height > high*(1+1e-9) { // A count on the band's edge is inside it.
			style = figure.Orange
		}
		panel.Bars(style, edges[bin:bin+2], heights[bin:bin+1])
	}
	return panel.Line("", figure.Black.Dashed(), unit, []float64{1, 1}).YRange(0, max(2, high, slices.Max(heights)))
}

func pitDensity(scores check.Scores) (heights []float64) {
	for _, count := range scores.PIT {
		heights = append(heights, float64(count))
	}
	floats.Scale(float64(len(heights))/floats.Sum(heights), heights)
	return heights
}
