package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Line joins points. Here and in the other series, a label that is not empty goes
// in the legend, and points that are not finite are left out.
func (p *Panel) Line(label string, style Style, x, y []float64) *Panel {
	line, err := plotter.NewLine(finitePoints(x, y))
	if err == nil {
		line.LineStyle = draw.LineStyle{Color: style.Color, Width: style.lineWidth(), Dashes: style.Dashes}
	}
	return p.add(label, line, err)
}

// Function draws f at each x.
func (p *Panel) Function(label string, style Style, x []float64, f func(float64) float64) *Panel {
	y := make([]float64, len(x))
	for i := range x {
		y[i] = f(x[i])
	}
	return p.Line(label, style, x, y)
}

// Points scatters points, smaller the more there are.
func (p *Panel) Points(label string, style Style, x, y []float64) *Panel {
	const smallest, largest = 0.8, 2.5        // Radii, in points.
	radius := 20 / math.Sqrt(float64(len(x))) // Keeps the total area of the dots the same.
	radius = max(smallest, min(largest, radius))
	points, err := plotter.NewScatter(finitePoints(x, y))
	if err == nil {
		points.Color = style.faded(markAlpha)
		points.Radius = vg.Length(radius)
		points.Shape = draw.CircleGlyph{}
	}
	return p.add(label, points, err)
}

// Between shades the area between two curves.
func (p *Panel) Between(label string, style Style, x, lower, upper []float64) *Panel {
	back := finitePoints(x, lower)
	slices.Reverse(back)
	return p.fill(label, style.faded(bandAlpha), append(finitePoints(x, upper), back...))
}

// Band draws a line with a shaded band of multiple·spread on each side.
func (p *Panel) Band(label string, style Style, x, centre, spread []float64, multiple float64) *Panel {
	lower := make([]float64, len(x))
	upper := make([]float64, len(x))
	for i := range x {
		lower[i] = centre[i] - multiple*spread[i]
		upper[i] = centre[i] + multiple*spread[i]
	}
	return p.Between("", style, x, lower, upper).Line(label, style, x, centre)
}

// Bars draws a bar between each pair of edges.
func (p *Panel) Bars(style Style, edges, heights []float64) *Panel {
	return p.bars("", style.faded(markAlpha), edges, heights)
}

func (p *Panel) bars(label string, c color.Color, edges, heights []float64) *Panel {
	for i, height := range heights {
		gap := (edges[i+1] - edges[i]) / 20
		left, right := edges[i]+gap, edges[i+1]-gap
		p.fill(label, c, finitePoints([]float64{left, left, right, right}, []float64{0, height, height, 0}))
		label = "" // The legend needs only the first.
	}
	return p
}

// Histogram draws the density of the values in 40 bars. They span the panel's XRange
// if that is set already, and else the values.
func (p *Panel) Histogram(label string, style Style, values []float64) *Panel {
	const bins = 40
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return plotter.CheckFloats(v) != nil })
	if len(values) == 0 {
		return p
	}
	span := cmp.Or(p.xRange, &interval{slices.Min(values), slices.Max(values)})
	width := cmp.Or(span.high-span.low, 1) / bins
	density := make([]float64, bins)
	for _, value := range values {
		if span.low <= value && value <= span.high {
			bin := min(int((value-span.low)/width), bins-1)
			density[bin] += 1 / (width * float64(len(values)))
		}
	}
	edges := floats.Span(make([]float64, bins+1), span.low, span.low+bins*width)
	return p.bars(label, style.faded(2*bandAlpha), edges, density)
}

func (p *Panel) fill(label string, c color.Color, outline plotter.XYs) *Panel {
	if len(outline) == 0 {
		return p
	}
	shape, err := plotter.NewPolygon(outline)
	if err == nil {
		shape.Color = c
		shape.Width = 0
	}
	return p.add(label, shape, err)
}

type series interface {
	plot.Plotter
	plot.Thumbnailer
}

func (p *Panel) add(label string, s series, err error) *Panel {
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return p
	}
	p.plot.Add(s)
	if label != "" {
		p.legend = append(p.legend, entry{label, s})
	}
	return p
}

func finitePoints(x, y []float64) plotter.XYs {
	var points plotter.XYs
	for i := range min(len(x), len(y)) {
		if plotter.CheckFloats(x[i], y[i]) == nil {
			points = append(points, plotter.XY{X: x[i], Y: y[i]})
		}
	}
	return points
}
