package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Role is what a node of a graphical model stands for.
type Role int

// Observed nodes are shaded circles, latent ones open circles, and computed ones squares.
const (
	Observed Role = iota
	Latent
	Computed
)

// Variable is a node of a graphical model, placed in the unit square.
type Variable struct {
	Name    string
	Role    Role
	X, Y    float64
	Parents []string // The names of the variables whose arrows lead here.
}

// GraphicalModel draws variables and their arrows on a plate, which repeats for each row.
func GraphicalModel(title string, variables ...Variable) *Panel {
	p := NewPanel(title, "", "").XRange(0, 1).YRange(0, 1)
	p.plot.HideAxes()
	p.plot.Add(diagram(variables))
	return p
}

type diagram []Variable

// Sizes, in points.
const nodeRadius, arrowLength, arrowHalfWidth = 13, 7, 3

var observedShade = color.Gray{Y: 0xd0}

// Plot implements plot.Plotter.
func (d diagram) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	at := func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} }
	label := text.Style{Color: color.Black, Font: sans(11), Handler: p.TextHandler}
	label.XAlign, label.YAlign = draw.XCenter, draw.YCenter
	pen := draw.LineStyle{Color: color.Black, Width: 1}

	c.SetLineStyle(draw.LineStyle{Color: Gray.Color, Width: 0.7})
	c.Stroke(vg.Rectangle{Min: at(0.02, 0.02), Max: at(0.98, 0.98)}.Path())
	c.FillText(label, at(0.88, 0.07), "rows")
	for _, v := range d {
		for _, parent := range d {
			if slices.Contains(v.Parents, parent.Name) {
				arrow(c, pen, at(parent.X, parent.Y), at(v.X, v.Y))
			}
		}
	}
	for _, v := range d {
		outline := v.Role.outline(at(v.X, v.Y))
		c.SetColor(color.White)
		if v.Role == Observed {
			c.SetColor(observedShade)
		}
		c.Fill(outline)
		c.SetLineStyle(pen)
		c.Stroke(outline)
		c.FillText(label, at(v.X, v.Y).Add(vg.Point{Y: 1.5}), v.Name)
	}
}

func (r Role) outline(centre vg.Point) vg.Path {
	if r == Computed {
		corner := vg.Point{X: 0.8 * nodeRadius, Y: 0.8 * nodeRadius}
		return vg.Rectangle{Min: centre.Sub(corner), Max: centre.Add(corner)}.Path()
	}
	var circle vg.Path
	circle.Move(centre.Add(vg.Point{X: nodeRadius}))
	circle.Arc(centre, nodeRadius, 0, 2*math.Pi)
	return circle
}

func arrow(c draw.Canvas, pen draw.LineStyle, from, to vg.Point) {
	along := to.Sub(from)
	along = along.Scale(1 / vg.Length(math.Hypot(float64(along.X), float64(along.Y))))
	across := vg.Point{X: -along.Y, Y: along.X}.Scale(arrowHalfWidth)
	tip := to.Sub(along.Scale(nodeRadius + 1))
	base := tip.Sub(along.Scale(arrowLength))
	c.StrokeLine2(pen, from.X, from.Y, base.X, base.Y)
	c.FillPolygon(pen.Color, []vg.Point{tip, base.Add(across), base.Sub(across)})
}
