package images

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
)

// Resized stretches every image to the height and width of size, and keeps the set's channels.
// The filter is bilinear, and widens as images shrink, so that every pixel counts.
func (s Set) Resized(size Size) Set {
	size.Channels = s.Channels
	if size == s.Size {
		return s
	}
	resized := s
	resized.Size, resized.Pixels = size, make([]float32, s.Len()*size.Values())
	scaler := draw.BiLinear.NewScaler(size.Width, size.Height, s.Width, s.Height)
	from := image.NewRGBA64(image.Rect(0, 0, s.Width, s.Height))
	to := image.NewRGBA64(image.Rect(0, 0, size.Width, size.Height))
	for i := range s.Len() {
		s.paint(i, from)
		scaler.Scale(to, to.Rect, from, from.Rect, draw.Src, nil)
		resized.take(i, to)
	}
	return resized
}

// paint draws image i on a picture of its size.
func (s Set) paint(i int, picture *image.RGBA64) {
	for p := range s.Height * s.Width {
		pixel := s.At(i)[p*s.Channels:][:s.Channels]
		level := func(channel int) uint16 { return uint16(math.MaxUint16*pixel[channel%s.Channels] + 0.5) }
		picture.SetRGBA64(p%s.Width, p/s.Width, color.RGBA64{R: level(0), G: level(1), B: level(2), A: math.MaxUint16})
	}
}

// take undoes paint.
func (s Set) take(i int, picture *image.RGBA64) {
	for p := range s.Height * s.Width {
		c := picture.RGBA64At(p%s.Width, p/s.Width)
		levels := [3]float32{float32(c.R), float32(c.G), float32(c.B)}
		pixel := s.At(i)[p*s.Channels:][:s.Channels]
		for channel := range pixel {
			pixel[channel] = levels[channel] / math.MaxUint16
		}
	}
}
