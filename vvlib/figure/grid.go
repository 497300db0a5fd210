package figure

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/draw"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"

	"github.com/vv/vv/vvlib/images"
)

// The ways in which ImageGrid draws values.
const (
	Natural = false // 0 is black.
	Ink     = true  // 0 is white, as in the paper.
)

// largestStd is drawn at full strength. A trained model's std on edges is about half of it.
const largestStd = 0.25

// The layout of a grid, in dots.
const (
	aimedWidth  = 720  // Small images are enlarged up to four times to fill this,
	widestGrid  = 1150 // and any are doubled if they then fit in this.
	titleHeight = 26
	namesHeight = 16 // Of the line that names the columns.
	margin      = 6
	gap         = 1 // Between images, where the frame shows.
	scaleWidth  = 128
	scaleHeight = 12
	labelSize   = 15 // Of the type.
	nameSize    = 11
)

var frame = image.NewUniform(color.Gray{Y: 215})

// ImageGrid stacks labelled strips, in Ink or Natural tones. Each pixel becomes a
// whole number of dots, so edges stay sharp.
func ImageGrid(description string, ink bool, strips ...Strip) Figure {
	g := newGrid(ink, strips)
	for _, strip := range strips {
		g.drawStrip(strip)
	}
	if g.hasStd {
		g.drawStdScale()
	}
	return Figure{Description: description, picture: g.canvas}
}

// grid draws from the top down.
type grid struct {
	canvas *image.RGBA
	ink    bool
	hasStd bool
	cell   image.Point // The size of one image.
	left   int         // Where images begin, to the right of the labels.
	y      int         // Where the next line begins.
}

func newGrid(ink bool, strips []Strip) *grid {
	g := &grid{ink: ink}
	var size images.Size
	columns := 1
	var rows, textWidth, textHeight int
	for _, strip := range strips {
		textWidth = max(textWidth, widthOf(strip.Title, labelSize))
		textHeight += titleHeight
		if strip.Columns != nil {
			textHeight += namesHeight
		}
		for _, row := range strip.rows {
			rows++
			size = row.images.Size
			columns = max(columns, row.images.Len())
			g.left = max(g.left, widthOf(row.label, labelSize)+2*margin)
			g.hasStd = g.hasStd || row.isStd
		}
	}
	if g.hasStd {
		textWidth = max(textWidth, 2*scaleWidth)
		textHeight += titleHeight
	}
	natural := max(1, columns*size.Width)
	zoom := max(1, min(2, widestGrid/natural), min(4, aimedWidth/natural))
	g.cell = image.Pt(size.Width, size.Height).Mul(zoom)

	width := g.left + max(textWidth, columns*(g.cell.X+gap)) + margin
	height := textHeight + rows*(g.cell.Y+gap) + margin
	g.canvas = image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(g.canvas, g.canvas.Rect, image.White, image.Point{}, draw.Src)
	return g
}

func (g *grid) drawStrip(strip Strip) {
	g.y += titleHeight
	g.write(strip.Title, labelSize, g.left, g.y-margin)
	if strip.Columns != nil {
		g.y += namesHeight
	}
	for i, name := range strip.Columns {
		if i == 0 || name != strip.Columns[i-1] { // A run of one name has it once.
			g.write(name, nameSize, g.columnX(i), g.y-margin/2)
		}
	}
	for _, row := range strip.rows {
		g.write(row.label, labelSize, margin, g.y+g.cell.Y/2+labelSize/3)
		shown := row.images
		if row.isStd {
			shown.Pixels = slices.Clone(shown.Pixels)
			for p := range shown.Pixels {
				shown.Pixels[p] /= largestStd
			}
		}
		for i := range shown.Len() {
			g.paste(shown.Image(i), image.Rectangle{Max: g.cell}.Add(image.Pt(g.columnX(i), g.y)))
		}
		g.y += g.cell.Y + gap
	}
}

func (g *grid) columnX(column int) int { return g.left + column*(g.cell.X+gap) }

func (g *grid) drawStdScale() {
	ramp := images.New(images.Size{Height: 1, Width: scaleWidth, Channels: 1}, 1)
	for p := range ramp.Pixels {
		ramp.Pixels[p] = float32(p) / (scaleWidth - 1)
	}
	const low = "std: 0"
	baseline := g.y + titleHeight - margin/2
	start := g.left + widthOf(low, nameSize) + margin
	g.write(low, nameSize, g.left, baseline)
	g.paste(ramp.Image(0), image.Rect(start, baseline-scaleHeight, start+scaleWidth, baseline))
	g.write(fmt.Sprint(largestStd, " or more"), nameSize, start+scaleWidth+margin, baseline)
}

// paste stretches a picture over a place, in a frame.
func (g *grid) paste(picture *image.RGBA, place image.Rectangle) {
	if g.ink {
		invert(picture)
	}
	draw.Draw(g.canvas, place.Inset(-gap), frame, image.Point{}, draw.Src)
	draw.NearestNeighbor.Scale(g.canvas, place, picture, picture.Rect, draw.Src, nil)
}

func invert(picture *image.RGBA) {
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			c := picture.RGBAAt(x, y)
			picture.SetRGBA(x, y, color.RGBA{R: 255 - c.R, G: 255 - c.G, B: 255 - c.B, A: c.A})
		}
	}
}

func (g *grid) write(text string, size font.Length, x, baseline int) {
	pen := xfont.Drawer{Dst: g.canvas, Src: image.Black, Face: face(size), Dot: fixed.P(x, baseline)}
	pen.DrawString(text)
}

func widthOf(text string, size font.Length) int { return xfont.MeasureString(face(size), text).Ceil() }

// face has one dot to a point.
func face(size font.Length) xfont.Face {
	typeface := font.DefaultCache.Lookup(sans(size), size)
	return typeface.FontFace(72)
}
