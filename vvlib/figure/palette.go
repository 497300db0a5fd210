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

// paletteSize is the most colours of an indexed PNG, which has a third of the size of a full one.
const paletteSize = 256

func countColours(picture *image.RGBA) map[color.RGBA]int {
	counts := map[color.RGBA]int{}
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			counts[picture.RGBAAt(x, y)]++
		}
	}
	return counts
}

// encodeExactly writes a PNG, with a palette if that loses nothing.
func encodeExactly(picture *image.RGBA) ([]byte, error) {
	counts := countColours(picture)
	if len(counts) <= paletteSize {
		return encodeIndexed(picture, counts)
	}
	return encode(picture)
}

// encodeIndexed writes a PNG in the commonest colours. A plot has few others, and only at its edges.
func encodeIndexed(picture *image.RGBA, counts map[color.RGBA]int) ([]byte, error) {
	commonestFirst := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], bytes.Compare([]byte{a.R, a.G, a.B, a.A}, []byte{b.R, b.G, b.B, b.A}))
	})
	var palette color.Palette
	for _, c := range commonestFirst[:min(len(commonestFirst), paletteSize)] {
		palette = append(palette, c)
	}
	nearest := map[color.RGBA]uint8{}
	for c := range counts {
		nearest[c] = uint8(palette.Index(c))
	}
	indexed := image.NewPaletted(picture.Rect, palette)
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			indexed.SetColorIndex(x, y, nearest[picture.RGBAAt(x, y)])
		}
	}
	return encode(indexed)
}

func encode(picture image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return out.Bytes(), err
}
