package figure

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// Panel is one pair of axes. Its methods return it, so that calls chain, and
// any error comes out when the figure is drawn.
type Panel struct {
	plot           *plot.Plot
	xRange, yRange *interval // Nil fits the data.
	legend         []entry
	legendInside   bool
	err            error
}

type interval struct{ low, high float64 }

// NewPanel returns empty axes.
func NewPanel(title, xLabel, yLabel string) *Panel {
	p := plot.New()
	p.Title.Text = title
	p.Title.TextStyle.Font = sans(11)
	p.Title.Padding = 4

	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = sans(10)
		axis.Tick.Label.Font = sans(8)
		axis.Tick.Length = 4
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	return &Panel{plot: p}
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten. gonum's own
// choice is often such as 1000, 6000, 11000.
func roundTicks(low, high float64) []plot.Tick {
	const mostGaps = 6
	power := math.Pow(10, math.Floor(math.Log10((high-low)/mostGaps)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if (high-low)/(multiple*power) <= mostGaps {
			step = multiple * power
		}
	}
	rounding := step / 1e6
	var ticks []plot.Tick
	for i := range mostGaps + 1 {
		value := (math.Ceil(low/step) + float64(i)) * step
		if value <= high+rounding {
			ticks = append(ticks, plot.Tick{Value: min(value, high), Label: strconv.FormatFloat(value, 'g', 6, 64)})
		}
	}
	return ticks
}

// XRange fixes the horizontal axis.
func (p *Panel) XRange(low, high float64) *Panel {
	p.xRange = &interval{low, high}
	return p
}

// XNames labels the horizontal axis with a name at each of 0, 1, 2 and so on, in place of numbers.
func (p *Panel) XNames(names ...string) *Panel {
	var ticks plot.ConstantTicks
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: name})
	}
	p.plot.X.Tick.Marker = ticks
	return p.XRange(-0.5, float64(len(names))-0.5)
}

// YRange fixes the vertical axis.
func (p *Panel) YRange(low, high float64) *Panel {
	p.yRange = &interval{low, high}
	return p
}

// finish applies the fixed ranges, which each series has widened since they were set.
func (p *Panel) finish() *plot.Plot {
	if p.xRange != nil {
		p.plot.X.Min, p.plot.X.Max = p.xRange.low, p.xRange.high
	}
	if p.yRange != nil {
		p.plot.Y.Min, p.plot.Y.Max = p.yRange.low, p.yRange.high
	}
	finished := *p.plot // A copy, so that a second drawing does not repeat the legend.
	if p.legendInside {
		for _, e := range p.legend {
			finished.Legend.Add(e.label, e.thumbnail)
		}
	}
	return &finished
}
