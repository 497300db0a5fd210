package figure

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The layout of a legend, in points.
const (
	legendLine     = 12 // The height of a line.
	thumbnailWidth = 16
	thumbnailGap   = 3  // Between a thumbnail and its label.
	entryGap       = 10 // Between one entry and the next.
	legendIndent   = 24 // From the panel's left edge to about its vertical axis.
	legendInset    = 4  // From the side of the axes, for a legend inside them.
)

// entry is one series in a legend.
type entry struct {
	label     string
	thumbnail plot.Thumbnailer
}

var legendText = text.Style{
	Color: color.Black, Font: sans(9), YAlign: draw.YCenter, Handler: plot.DefaultTextHandler,
}

func (e entry) width() vg.Length {
	return thumbnailWidth + thumbnailGap + legendText.Width(e.label) + entryGap
}

// legendLines flows the entries that go below the axes into lines, for a panel of that width.
func (p *Panel) legendLines(width vg.Length) [][]entry {
	if p.legendInside {
		return nil
	}
	var lines [][]entry
	var room vg.Length
	for _, e := range p.legend {
		if e.width() > room {
			lines = append(lines, nil)
			room = width - legendIndent
		}
		last := len(lines) - 1
		lines[last] = append(lines[last], e)
		room -= e.width()
	}
	return lines
}

// drawLegend draws below a panel's tile, where it can hide no data.
func drawLegend(tile draw.Canvas, lines [][]entry) {
	y := tile.Min.Y - thumbnailGap
	for _, line := range lines {
		x := tile.Min.X + legendIndent
		for _, e := range line {
			box := vg.Rectangle{Min: vg.Point{X: x, Y: y - legendLine + 2}, Max: vg.Point{X: x + thumbnailWidth, Y: y - 2}}
			e.thumbnail.Thumbnail(&draw.Canvas{Canvas: tile.Canvas, Rectangle: box})
			tile.FillText(legendText, vg.Point{X: box.Max.X + thumbnailGap, Y: y - legendLine/2 + 1}, e.label)
			x += e.width()
		}
		y -= legendLine
	}
}

// LegendAt moves the legend from below the axes into one of their corners.
func (p *Panel) LegendAt(top, left bool) *Panel {
	p.legendInside = true
	p.plot.Legend.Top, p.plot.Legend.Left = top, left
	p.plot.Legend.TextStyle.Font = legendText.Font
	p.plot.Legend.ThumbnailWidth = thumbnailWidth
	p.plot.Legend.Padding = thumbnailGap
	p.plot.Legend.XOffs = -legendInset
	if left {
		p.plot.Legend.XOffs = legendInset
	}
	return p
}
