package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/plot"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func render(t *testing.T, f Figure) image.Image {
	t.Helper()
	return vvtest.Must(png.Decode(bytes.NewReader(vvtest.Must(f.PNG())(t))))(t)
}

// find returns the box around the dots of one colour, and their number.
func find(picture image.Image, c color.Color) (box image.Rectangle, dots int) {
	want := color.RGBAModel.Convert(c)
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if color.RGBAModel.Convert(picture.At(x, y)) == want {
				box = box.Union(image.Rect(x, y, x+1, y+1))
				dots++
			}
		}
	}
	return box, dots
}

func TestSeriesAreDrawnWhereTheirValuesSay(t *testing.T) {
	x := []float64{0, 0.5, 1}
	left := NewPanel("", "", "").YRange(0, 1).
		Line("", Blue, x, []float64{0.9, math.NaN(), 0.9}).
		Line("", Orange, x, []float64{0.2, 0.2, 0.2}).
		Line("", Purple, x, []float64{2, 2, 2})
	right := NewPanel("", "", "").Line("", Green, x, x)
	f := Row("", left, right)
	picture := render(t, f)
	if width := picture.Bounds().Dx(); width != f.ScreenWidth()*dpi/screenDPI {
		t.Errorf("%d dots wide, for %d pixels on a screen", width, f.ScreenWidth())
	}
	high, _ := find(picture, Blue.Color)
	low, _ := find(picture, Orange.Color)
	other, _ := find(picture, Green.Color)
	if high.Empty() || high.Max.Y > low.Min.Y || high.Dx() != low.Dx() || other.Min.X < low.Max.X {
		t.Errorf("the high line is at %v, the low at %v, and that of the second panel at %v", high, low, other)
	}
	if _, dots := find(picture, Purple.Color); dots > 0 {
		t.Errorf("%d dots of a line outside the range", dots)
	}
}

func TestALegendStandsBelowTheDataUnlessItIsMoved(t *testing.T) {
	unit := []float64{0, 1}
	for inside, p := range map[bool]*Panel{false: NewPanel("", "", ""), true: NewPanel("", "", "").LegendAt(true, true)} {
		p.YRange(0, 1).Line("", Blue, unit, unit).Line("out of sight", Orange, unit, []float64{2, 2})
		picture := render(t, Row("", p))
		data, _ := find(picture, Blue.Color)
		thumbnail, _ := find(picture, Orange.Color)
		if thumbnail.Empty() || (thumbnail.Min.Y < data.Max.Y) != inside {
			t.Errorf("the data are at %v and the legend at %v", data, thumbnail)
		}
	}
}

func TestTicksAreRound(t *testing.T) {
	for span, want := range map[interval][]string{
		{1000, 11000}: {"2000", "4000", "6000", "8000", "10000"},
		{0, 0.3}:      {"0", "0.05", "0.1", "0.15", "0.2", "0.25", "0.3"},
		{-25, 25}:     {"-20", "-10", "0", "10", "20"},
	} {
		ticks := roundTicks(span.low, span.high)
		if !slices.EqualFunc(ticks, want, func(tick plot.Tick, label string) bool { return tick.Label == label }) {
			t.Errorf("%v has the ticks %v", span, ticks)
		}
	}
}

func TestAHistogramIsADensity(t *testing.T) {
	// Half of the finite values fall in one bar, which is 0.1 wide.
	p := NewPanel("", "", "").XRange(0, 4).Histogram("", Blue, []float64{1.01, 1.02, 3, 99, math.NaN()})
	vvtest.Near(t, "the highest bar", p.plot.Y.Max, 5, 1e-9)
}

func TestAFigureWithoutAFullGridIsRefused(t *testing.T) {
	_, err := Row("").PNG()
	vvtest.Fails(t, err, "no panels")
	p := NewPanel("", "", "")
	_, err = Figure{Rows: [][]*Panel{{p}, {p, p}}}.PNG()
	vvtest.Fails(t, err, "same number")
}

func TestAGridKeepsEveryPixelSharp(t *testing.T) {
	set := images.New(images.Size{Height: 8, Width: 8, Channels: 3}, 2)
	set.Pixels[0] = 1 // One red pixel.
	for ink, want := range map[bool]color.RGBA{Natural: {R: 255, A: 255}, Ink: {G: 255, B: 255, A: 255}} {
		box, dots := find(render(t, ImageGrid("", ink, Strip{Title: "title"}.With("row", set))), want)
		if box.Size() != image.Pt(4, 4) || dots != 16 {
			t.Errorf("with ink %v, the pixel has %d dots in %v", ink, dots, box)
		}
	}
}

func TestASmallStdIsDrawnAtFullStrength(t *testing.T) {
	std := images.New(images.Size{Height: 8, Width: 8, Channels: 3}, 1)
	std.Pixels[0] = largestStd
	_, dots := find(render(t, ImageGrid("", Natural, Strip{}.WithStd("std", std))), color.RGBA{R: 255, A: 255})
	if dots != 16 || std.Pixels[0] != largestStd {
		t.Errorf("%d dots at full strength, and the caller's value is now %v", dots, std.Pixels[0])
	}
}

func TestOnlyObservedVariablesAreShaded(t *testing.T) {
	for role, shaded := range map[Role]bool{Observed: true, Latent: false, Computed: false} {
		diagram := GraphicalModel("", Variable{Name: "x", Role: role, X: 0.5, Y: 0.5})
		if _, dots := find(render(t, Row("", diagram)), observedShade); (dots > 1000) != shaded {
			t.Errorf("role %d has %d shaded dots", role, dots)
		}
	}
}
