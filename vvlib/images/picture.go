package images

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // Registers the decoder.
	_ "image/png"  // Registers the decoder.
	"io"
	"math"
	"slices"

	"github.com/bep/imagemeta"
)

// maxPixels is the most in a picture that is to be shrunk. Decoding one takes about 30 bytes for each.
const maxPixels = 64 << 20

// picture is what the header of a PNG or JPEG file says.
type picture struct {
	stored      Size // As the file has its rows, with one channel.
	orientation orientation
}

// upright is the picture's size as a viewer shows it.
func (p picture) upright() Size {
	if p.orientation.transposes {
		return Size{Height: p.stored.Width, Width: p.stored.Height, Channels: 1}
	}
	return p.stored
}

func unsound(err error) error { return fmt.Errorf("not a sound PNG or JPEG image (%w)", err) }

func readPictureHeader(file io.ReadSeeker) (picture, error) {
	config, format, err := image.DecodeConfig(file)
	if err != nil {
		return picture{}, unsound(err)
	}
	if min(config.Width, config.Height) < 1 || config.Width > maxPixels/config.Height {
		return picture{}, fmt.Errorf("the picture is %d×%d; it must have from 1 to %d pixels, so scale it down",
			config.Width, config.Height, maxPixels)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return picture{}, err
	}
	stored := Size{Height: config.Height, Width: config.Width, Channels: 1}
	return picture{stored, readOrientation(file, format)}, nil
}

// orientation leads from an upright picture to the stored one: swap rows and columns, then reverse either.
type orientation struct{ transposes, reversesRows, reversesColumns bool }

// orientations are by the value of the EXIF tag (CIPA DC-008, section 4.6.4).
var orientations = map[uint16]orientation{
	2: {reversesColumns: true},
	3: {reversesRows: true, reversesColumns: true},
	4: {reversesRows: true},
	5: {transposes: true},
	6: {transposes: true, reversesRows: true},
	7: {transposes: true, reversesRows: true, reversesColumns: true},
	8: {transposes: true, reversesColumns: true},
}

// readOrientation passes over damaged metadata, as viewers do.
func readOrientation(file io.ReadSeeker, format string) (found orientation) {
	formats := map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:               file,
		ImageFormat:     formats[format],
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ := tag.Value.(uint16)
			found = orientations[value]
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

// storedIndex is the place in the file's rows of an upright picture's pixel.
func (p picture) storedIndex(row, column int) int {
	if p.orientation.transposes {
		row, column = column, row
	}
	if p.orientation.reversesRows {
		row = p.stored.Height - 1 - row
	}
	if p.orientation.reversesColumns {
		column = p.stored.Width - 1 - column
	}
	return row*p.stored.Width + column
}

// decode turns the picture upright and lays it over white, as a viewer does. It is grey if every pixel is.
func (p picture) decode(file io.Reader) (Set, error) {
	decoded, _, err := image.Decode(file)
	if err != nil {
		return Set{}, unsound(err)
	}
	if decoded.Bounds().Size() != image.Pt(p.stored.Width, p.stored.Height) {
		return Set{}, unsound(errCutShort) // The file has changed since its header was read.
	}
	rgba, depth := flatten(decoded)
	size := p.upright()
	for pixel := range slices.Chunk(rgba, 4*depth) {
		red, green, blue := level(pixel, 0, depth), level(pixel, 1, depth), level(pixel, 2, depth)
		if red != green || green != blue {
			size.Channels = 3
			break
		}
	}
	s := New(size, 1)
	for i := range size.Height * size.Width {
		pixel := rgba[4*depth*p.storedIndex(i/size.Width, i%size.Width):]
		for channel := range size.Channels {
			s.Pixels[i*size.Channels+channel] = level(pixel, channel, depth)
		}
	}
	return s, nil
}

// flatten returns the red, green, blue and alpha of each pixel over white, in depth bytes each.
func flatten(decoded image.Image) (rgba []uint8, depth int) {
	var flat draw.Image
	switch decoded.(type) {
	case *image.Gray16, *image.RGBA64, *image.NRGBA64:
		deep := image.NewRGBA64(decoded.Bounds())
		flat, rgba, depth = deep, deep.Pix, 2
	default:
		shallow := image.NewRGBA(decoded.Bounds())
		flat, rgba, depth = shallow, shallow.Pix, 1
	}
	draw.Draw(flat, flat.Bounds(), image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Bounds(), decoded, flat.Bounds().Min, draw.Over)
	return rgba, depth
}

// level reads one channel of a pixel, from 0 to 1.
func level(pixel []uint8, channel, depth int) float32 {
	if depth == 2 {
		return float32(binary.BigEndian.Uint16(pixel[2*channel:])) / math.MaxUint16
	}
	return float32(pixel[channel]) / math.MaxUint8
}
