package figure

import (
	"image/color"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Style is how a series is drawn.
type Style struct {
	Color  color.NRGBA
	Dashes []vg.Length // The lengths of dash and gap in turn, in points; nil is a solid line.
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
func Nth(n int) Style {
	styles := []Style{Blue, Orange, Green, Purple, Gray}
	return styles[n%len(styles)]
}

// Dashed returns the style with dashes.
func (s Style) Dashed() Style { return Style{s.Color, []vg.Length{4, 2}} }

// Dotted returns the style with dots.
func (s Style) Dotted() Style { return Style{s.Color, []vg.Length{1, 2}} }

// How opaque points and bars are, and bands, out of 0xff.
const markAlpha, bandAlpha = 0xb0, 0x40

func (s Style) faded(alpha uint8) color.NRGBA {
	s.Color.A = alpha
	return s.Color
}

func (s Style) lineWidth() vg.Length {
	if s.Dashes != nil {
		return 0.9
	}
	return 1.3
}

func sans(size font.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}
