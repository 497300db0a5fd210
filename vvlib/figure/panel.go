package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is how a series is drawn.
type Style struct {
	Color  color.NRGBA
	Dashes []vg.Length
}

// The colours are Okabe and Ito's, which readers with colour blindness can tell apart.
var (
	Blue   = Style{Color: color.NRGBA{0x00, 0x72, 0xb2, 0xff}}
	Orange = Style{Color: color.NRGBA{0xd5, 0x5e, 0x00, 0xff}}
	Green  = Style{Color: color.NRGBA{0x00, 0x9e, 0x73, 0xff}}
	Purple = Style{Color: color.NRGBA{0xcc, 0x79, 0xa7, 0xff}}
	Gray   = Style{Color: color.NRGBA{0x70, 0x70, 0x70, 0xff}}
	Black  = Style{Color: color.NRGBA{A: 0xff}}
)

// Nth is a style for the nth of several series.
func Nth(n int) Style { return []Style{Blue, Orange, Green, Purple, Gray}[n%5] }

// Dashed returns the style with dashes.
func (s Style) Dashed() Style { return Style{s.Color, []vg.Length{4, 2}} }

// Dotted returns the style with dots.
func (s Style) Dotted() Style { return Style{s.Color, []vg.Length{1, 2}} }

func (s Style) faded(alpha uint8) color.NRGBA {
	s.Color.A = alpha
	return s.Color
}

// Panel is one pair of axes. Its methods return it, so that calls chain, and
// any error comes out when the figure is drawn.
type Panel struct {
	plot           *plot.Plot
	xRange, yRange []float64
	err            error
}

// NewPanel returns empty axes.
func NewPanel(title, xLabel, yLabel string) *Panel {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.Title.TextStyle.Font, p.Legend.TextStyle.Font = sans(11), sans(9)
	p.Title.Padding, p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.ThumbnailWidth = 4, true, true, 4, 16
	p.Legend.Padding = 3
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Tick.Length = sans(10), sans(8), 4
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
	var ticks []plot.Tick
	for i := range mostGaps + 1 {
		if value := (math.Ceil(low/step) + float64(i)) * step; value <= high+step/1e6 {
			ticks = append(ticks, plot.Tick{Value: min(value, high), Label: strconv.FormatFloat(value, 'g', 6, 64)})
		}
	}
	return ticks
}

func sans(size font.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// Line joins points. A label that is not empty goes in the legend.
func (p *Panel) Line(label string, style Style, x, y []float64) *Panel {
	line, err := plotter.NewLine(finitePoints(x, y))
	if err == nil {
		line.Color, line.Dashes, line.Width = style.Color, style.Dashes, 1.3
		if style.Dashes != nil {
			line.Width = 0.9
		}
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
	points, err := plotter.NewScatter(finitePoints(x, y))
	if err == nil {
		radius := vg.Length(max(0.8, min(2.5, 20/math.Sqrt(float64(len(x))))))
		points.GlyphStyle = draw.GlyphStyle{Color: style.faded(0xb0), Radius: radius, Shape: draw.CircleGlyph{}}
	}
	return p.add(label, points, err)
}

// Band draws a line with a shaded band of multiple·spread on each side.
func (p *Panel) Band(label string, style Style, x, centre, spread []float64, multiple float64) *Panel {
	edge := func(sign float64) plotter.XYs {
		y := make([]float64, len(x))
		for i := range y {
			y[i] = centre[i] + sign*multiple*spread[i]
		}
		return finitePoints(x, y)
	}
	lower := edge(-1)
	slices.Reverse(lower)
	return p.fill(style.faded(0x40), append(edge(1), lower...)).Line(label, style, x, centre)
}

// Bars draws a bar between each pair of edges.
func (p *Panel) Bars(style Style, edges, heights []float64) *Panel {
	for i, height := range heights {
		gap := (edges[i+1] - edges[i]) / 20
		left, right := edges[i]+gap, edges[i+1]-gap
		p.fill(style.faded(0xb0), finitePoints([]float64{left, left, right, right}, []float64{0, height, height, 0}))
	}
	return p
}

func (p *Panel) fill(c color.Color, outline plotter.XYs) *Panel {
	if len(outline) == 0 {
		return p
	}
	shape, err := plotter.NewPolygon(outline)
	if err == nil {
		shape.Color, shape.Width = c, 0
	}
	return p.add("", shape, err)
}

type series interface {
	plot.Plotter
	plot.Thumbnailer
}

func (p *Panel) add(label string, s series, err error) *Panel {
	if p.err = cmp.Or(p.err, err); err == nil {
		p.plot.Add(s)
		if label != "" {
			p.plot.Legend.Add(label, s)
		}
	}
	return p
}

// XRange fixes the horizontal axis.
func (p *Panel) XRange(low, high float64) *Panel {
	p.xRange = []float64{low, high}
	return p
}

// YRange fixes the vertical axis.
func (p *Panel) YRange(low, high float64) *Panel {
	p.yRange = []float64{low, high}
	return p
}

// LegendAt moves the legend from the top left to another corner.
func (p *Panel) LegendAt(top, left bool) *Panel {
	p.plot.Legend.Top, p.plot.Legend.Left = top, left
	if !left {
		p.plot.Legend.XOffs = -4
	}
	return p
}

func (p *Panel) finish() *plot.Plot {
	if p.xRange != nil {
		p.plot.X.Min, p.plot.X.Max = p.xRange[0], p.xRange[1]
	}
	if p.yRange != nil {
		p.plot.Y.Min, p.plot.Y.Max = p.yRange[0], p.yRange[1]
	}
	return p.plot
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
