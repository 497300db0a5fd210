package figure

import (
	"image"
	"image/color"

	"golang.org/x/image/draw"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"

	"github.com/vv/vv/vvlib/images"
)

// Strip is rows of images under a title, which may be empty.
type Strip struct {
	Title string
	Rows  []ImageRow
}

// ImageRow is images side by side.
type ImageRow struct {
	Label  string
	Images images.Set
}

// Tone says how values are drawn.
type Tone bool

// The tones.
const (
	Natural Tone = false // 0 is black.
	Ink     Tone = true  // 0 is white, as in the paper.
)

// ImageGrid stacks labelled strips. Each pixel becomes a whole number of dots, so edges stay sharp.
func ImageGrid(description string, tone Tone, strips ...Strip) Figure {
	const aimedWidth, widest, titleHeight, margin, gap = 720, 1150, 26, 6, 1
	typeface := font.DefaultCache.Lookup(sans(15), 15)
	pen := xfont.Drawer{Src: image.Black, Face: typeface.FontFace(72)}
	var size images.Size
	columns, rows, left, titleWidth := 1, 0, 0, 0
	for _, strip := range strips {
		titleWidth = max(titleWidth, pen.MeasureString(strip.Title).Ceil())
		for _, row := range strip.Rows {
			size, columns, rows = row.Images.Size, max(columns, row.Images.Len()), rows+1
			left = max(left, pen.MeasureString(row.Label).Ceil()+2*margin)
		}
	}
	natural := max(1, columns*size.Width)
	zoom := max(1, min(2, widest/natural), min(4, aimedWidth/natural))
	cell := image.Pt(zoom*size.Width, zoom*size.Height)
	canvas := image.NewRGBA(image.Rect(0, 0, left+max(titleWidth, columns*(cell.X+gap))+margin, len(strips)*titleHeight+rows*(cell.Y+gap)+margin))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	pen.Dst = canvas
	write := func(text string, x, y int) {
		pen.Dot = fixed.P(x, y)
		pen.DrawString(text)
	}

	y := 0
	for _, strip := range strips {
		y += titleHeight
		write(strip.Title, left, y-margin)
		for _, row := range strip.Rows {
			write(row.Label, margin, y+cell.Y/2+5)
			for i := range row.Images.Len() {
				place := image.Rectangle{Max: cell}.Add(image.Pt(left+i*(cell.X+gap), y))
				draw.Draw(canvas, place.Inset(-gap), image.NewUniform(color.Gray{Y: 215}), image.Point{}, draw.Src)
				picture := tone.apply(row.Images.Image(i))
				draw.NearestNeighbor.Scale(canvas, place, picture, picture.Rect, draw.Src, nil)
			}
			y += cell.Y + gap
		}
	}
	return Figure{Description: description, picture: canvas}
}

func (t Tone) apply(picture *image.RGBA) *image.RGBA {
	for i, level := range picture.Pix {
		if t == Ink && i%4 != 3 {
			picture.Pix[i] = 255 - level
		}
	}
	return picture
}
