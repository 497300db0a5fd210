// Package figure draws the project's plots, as a thin layer over gonum/plot.
package figure

import (
	"image"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// Figure is a grid of panels.
type Figure struct {
	// Description says what the figure shows, for captions and for readers who cannot see it.
	Description   string
	Rows          [][]*Panel
	Width, Height float64 // Of one panel, in inches.

	picture *image.RGBA // Takes the place of the panels in an ImageGrid.
}

// Row sets panels side by side across a page.
func Row(description string, panels ...*Panel) Figure {
	return Figure{Description: description, Rows: [][]*Panel{panels}, Width: min(6, 9/float64(len(panels))), Height: 3}
}

// dpi is half as much again as a screen's, so that figures stay sharp on dense ones.
const dpi = 144

// ScreenWidth is the figure's width in CSS pixels.
func (f Figure) ScreenWidth() int {
	if f.picture != nil {
		return f.picture.Rect.Dx()
	}
	return int(96 * f.Width * float64(len(f.Rows[0])))
}

// PNG draws the figure.
func (f Figure) PNG() ([]byte, error) {
	if f.picture != nil {
		return encode(f.picture, false)
	}
	plots := make([][]*plot.Plot, len(f.Rows))
	for i, row := range f.Rows {
		for _, panel := range row {
			if panel.err != nil {
				return nil, panel.err
			}
			plots[i] = append(plots[i], panel.finish())
		}
	}
	tiles := draw.Tiles{Rows: len(plots), Cols: len(plots[0]), PadX: 10, PadY: 10, PadTop: 4, PadBottom: 4, PadLeft: 4, PadRight: 8}
	width, height := vg.Length(f.Width*float64(tiles.Cols))*vg.Inch, vg.Length(f.Height*float64(tiles.Rows))*vg.Inch
	page := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))
	for i, row := range plot.Align(plots, tiles, draw.New(page)) {
		for j, canvas := range row {
			plots[i][j].Draw(canvas)
		}
	}
	return encode(page.Image().(*image.RGBA), true) //nolint:forcetypeassert // vgimg draws on no other kind.
}
