package figure

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/png"
	"maps"
	"slices"
)

const paletteSize = 256

// encode writes a PNG. It has a palette, which makes it a third of the size, if
// that loses nothing or if lossy allows it. A plot has few colours but at its edges.
func encode(picture *image.RGBA, lossy bool) ([]byte, error) {
	at := func(i int) color.RGBA {
		return color.RGBA{picture.Pix[4*i], picture.Pix[4*i+1], picture.Pix[4*i+2], picture.Pix[4*i+3]}
	}
	indexed, counts := image.NewPaletted(picture.Rect, nil), map[color.RGBA]int{}
	for i := range indexed.Pix {
		counts[at(i)]++
	}
	var out bytes.Buffer
	if len(counts) > paletteSize && !lossy {
		err := png.Encode(&out, picture)
		return out.Bytes(), err
	}
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], bytes.Compare([]byte{a.R, a.G, a.B, a.A}, []byte{b.R, b.G, b.B, b.A}))
	})
	for _, c := range colours[:min(len(colours), paletteSize)] {
		indexed.Palette = append(indexed.Palette, c)
	}
	nearest := map[color.RGBA]uint8{}
	for _, c := range colours {
		nearest[c] = uint8(indexed.Palette.Index(c))
	}
	for i := range indexed.Pix {
		indexed.Pix[i] = nearest[at(i)]
	}
	err := png.Encode(&out, indexed)
	return out.Bytes(), err
}
