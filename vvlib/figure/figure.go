// Package figure draws the project's plots, as a thin layer over gonum/plot.
package figure

import (
	"errors"
	"image"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// Figure is a grid of panels.
type Figure struct {
	// Description says what the figure shows, for captions and for readers who cannot see it.
	Description   string
	Rows          [][]*Panel // All of one length.
	Width, Height float64    // Of one panel, in inches, without the legend below it.

	picture *image.RGBA // Takes the place of the panels in an ImageGrid.
}

// Sizes, in inches.
const pageWidth, widestPanel, rowHeight = 9, 6, 3

// Row sets panels side by side across a page.
func Row(description string, panels ...*Panel) Figure {
	width := min(widestPanel, pageWidth/float64(len(panels)))
	return Figure{Description: description, Rows: [][]*Panel{panels}, Width: width, Height: rowHeight}
}

const (
	screenDPI = 96  // CSS pixels in an inch.
	dpi       = 144 // Half as much again, so that figures stay sharp on dense screens.
)

// ScreenWidth is the figure's width in CSS pixels.
func (f Figure) ScreenWidth() int {
	if f.picture != nil {
		return f.picture.Rect.Dx()
	}
	return int(screenDPI * f.Width * float64(len(f.Rows[0])))
}

// PNG draws the figure.
func (f Figure) PNG() ([]byte, error) {
	if f.picture != nil {
		return encodeExactly(f.picture)
	}
	plots, err := f.plots()
	if err != nil {
		return nil, err
	}
	panelWidth := vg.Length(f.Width) * vg.Inch
	legendHeight := legendLine * vg.Length(f.mostLegendLines(panelWidth))
	tiles := draw.Tiles{
		Rows: len(plots), Cols: len(plots[0]),
		PadX: 10, PadY: 10 + legendHeight, PadTop: 4, PadBottom: 4 + legendHeight, PadLeft: 4, PadRight: 8,
	}
	width := vg.Length(tiles.Cols) * panelWidth
	height := vg.Length(tiles.Rows) * (vg.Length(f.Height)*vg.Inch + legendHeight)
	page := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))
	whole := draw.New(page)
	for i, row := range plot.Align(plots, tiles, whole) {
		for j, canvas := range row {
			plots[i][j].Draw(canvas)
			drawLegend(canvas, f.Rows[i][j].legendLines(panelWidth))
		}
	}
	picture := page.Image().(*image.RGBA) //nolint:forcetypeassert // vgimg draws on no other kind.
	return encodeIndexed(picture, countColours(picture))
}

func (f Figure) mostLegendLines(panelWidth vg.Length) int {
	most := 0
	for _, panel := range slices.Concat(f.Rows...) {
		most = max(most, len(panel.legendLines(panelWidth)))
	}
	return most
}

// plots finishes the panels.
func (f Figure) plots() ([][]*plot.Plot, error) {
	if len(f.Rows) == 0 || len(f.Rows[0]) == 0 {
		return nil, errors.New("the figure has no panels")
	}
	plots := make([][]*plot.Plot, len(f.Rows))
	for i, row := range f.Rows {
		if len(row) != len(f.Rows[0]) {
			return nil, errors.New("the figure's rows must all have the same number of panels")
		}
		for _, panel := range row {
			if panel.err != nil {
				return nil, panel.err
			}
			plots[i] = append(plots[i], panel.finish())
		}
	}
	return plots, nil
}
