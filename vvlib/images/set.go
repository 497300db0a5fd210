// Package images holds sets of same-sized images, and reads them from IDX
// files, NumPy files and folders of PNG or JPEG.
package images

import (
	"fmt"
	"image"
	"image/color"

	"gonum.org/v1/gonum/mat"
)

// The limits on what is read.
const (
	// maxValues is the most values in one image: 256×256 in grey, or 147×147 in colour.
	maxValues = 1 << 16
	// maxTotal is the most values in a set, which then takes 2 GiB.
	maxTotal = 1 << 29
)

// Size is the size of one image. Channels is 1 for grey and 3 for RGB.
type Size struct {
	Height   int `json:"height"`
	Width    int `json:"width"`
	Channels int `json:"channels"`
}

// Values is the number of values in one image.
func (s Size) Values() int { return s.Height * s.Width * s.Channels }

// MostImages is the most images of this size that a set may have, which then takes 2 GiB.
func (s Size) MostImages() int { return maxTotal / max(1, s.Values()) }

func (s Size) String() string {
	if s.Channels == 1 {
		return fmt.Sprintf("%d×%d grey", s.Width, s.Height)
	}
	return fmt.Sprintf("%d×%d colour", s.Width, s.Height)
}

// Validate refuses a size that is empty or past the limit.
func (s Size) Validate() error {
	switch {
	case s.Channels != 1 && s.Channels != 3:
		return fmt.Errorf("an image has %d channels; it must have 1 or 3", s.Channels)
	case min(s.Height, s.Width) < 1 || max(s.Height, s.Width) > maxValues || s.Values() > maxValues:
		return fmt.Errorf("an image is %s; it must have from 1 to %d values, so scale it down", s, maxValues)
	}
	return nil
}

// Set is a list of images.
type Set struct {
	Size
	// Source names the set in errors.
	Source string
	// Pixels holds the images in turn, each as [height, width, channels], with 0 for black and 1 for white.
	Pixels []float32
	Names  []string // Of each image's file; nil where there are none.
	Labels []uint8  // Each image's class; nil where there are none.
	// Shrunk counts the images that ReadPathAt gave another size.
	Shrunk int

	places []int // Of a subset's images in their source, from 0; nil for a whole set.
}

// New returns n black images.
func New(size Size, n int) Set {
	return Set{Size: size, Source: "the images", Pixels: make([]float32, n*size.Values())}
}

// Len is the number of images.
func (s Set) Len() int { return len(s.Pixels) / max(1, s.Values()) }

// At returns image i's part of Pixels.
func (s Set) At(i int) []float32 { return s.Pixels[i*s.Values() : (i+1)*s.Values()] }

// Name is the name of image i's file, or else its number in the source, from 1.
func (s Set) Name(i int) string {
	if s.Names != nil {
		return s.Names[i]
	}
	return fmt.Sprint(s.place(i) + 1)
}

func (s Set) place(i int) int {
	if i >= len(s.places) {
		return i
	}
	return s.places[i]
}

// Subset copies the given images. Errors still name their places in the source.
func (s Set) Subset(indices []int) Set {
	part := New(s.Size, len(indices))
	part.Source = s.Source
	for i, index := range indices {
		copy(part.At(i), s.At(index))
		part.places = append(part.places, s.place(index))
		if s.Names != nil {
			part.Names = append(part.Names, s.Names[index])
		}
		if s.Labels != nil {
			part.Labels = append(part.Labels, s.Labels[index])
		}
	}
	return part
}

// First returns the first n images, or all if there are fewer. It shares their memory.
func (s Set) First(n int) Set {
	n = min(n, s.Len())
	s.Pixels = s.Pixels[:n*s.Values()]
	s.Names = s.Names[:min(n, len(s.Names))]
	s.Labels = s.Labels[:min(n, len(s.Labels))]
	return s
}

// PerClass returns the indices of the first n images of each class in the given
// order, class by class. Images without labels are one class.
func (s Set) PerClass(n int, order []int) []int {
	var classes [256][]int
	for _, i := range order {
		class := &classes[0]
		if s.Labels != nil {
			class = &classes[s.Labels[i]]
		}
		if len(*class) < n {
			*class = append(*class, i)
		}
	}
	var indices []int
	for _, class := range classes {
		indices = append(indices, class...)
	}
	return indices
}

// Validate checks the size, and that every value lies between 0 and 1.
func (s Set) Validate() error {
	if err := s.Size.Validate(); err != nil {
		return fmt.Errorf("%s: %w", s.Source, err)
	}
	if len(s.Pixels)%s.Values() != 0 {
		return fmt.Errorf("%s: %d values are not a whole number of %s images", s.Source, len(s.Pixels), s.Size)
	}
	return s.validateValues()
}

func (s Set) validateValues() error {
	for i, v := range s.Pixels {
		if !(0 <= v && v <= 1) {
			pixel := i % s.Values() / s.Channels
			row, column := pixel/s.Width+1, pixel%s.Width+1
			const ranges = "fractions must be from 0 to 1, and integers from 0 to 255 unless they are uint16"
			return fmt.Errorf("%s, image %s, row %d, column %d: %g is out of range; %s",
				s.Source, s.Name(i/s.Values()), row, column, v, ranges)
		}
	}
	return nil
}

// As returns the set at a size that it must already have, but that grey images may become colour.
func (s Set) As(size Size) (Set, error) {
	if s.Size == (Size{size.Height, size.Width, 1}) && size.Channels == 3 {
		grey := s.Pixels
		s.Size, s.Pixels = size, make([]float32, 3*len(grey))
		for i := range s.Pixels {
			s.Pixels[i] = grey[i/3]
		}
	}
	if s.Size != size {
		return s, fmt.Errorf("%s has %s images, not %s", s.Source, s.Size, size)
	}
	return s, nil
}

// Image draws image i, with values clamped to [0, 1].
func (s Set) Image(i int) *image.RGBA {
	picture, values := image.NewRGBA(image.Rect(0, 0, s.Width, s.Height)), s.At(i)
	for p := range s.Width * s.Height {
		level := func(channel int) uint8 {
			return uint8(255*max(0, min(1, values[p*s.Channels+channel%s.Channels])) + 0.5)
		}
		picture.SetRGBA(p%s.Width, p/s.Width, color.RGBA{level(0), level(1), level(2), 255})
	}
	return picture
}

// Matrix copies the set as [images, values].
func (s Set) Matrix() *mat.Dense {
	values := make([]float64, len(s.Pixels))
	for i, v := range s.Pixels {
		values[i] = float64(v)
	}
	return mat.NewDense(s.Len(), s.Values(), values)
}
