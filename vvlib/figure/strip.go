package figure

import (
	"slices"

	"github.com/vv/vv/vvlib/images"
)

// Strip is rows of images of one size.
type Strip struct {
	Title   string   // May be empty.
	Columns []string // What each column shows, such as its class; nil names none.

	rows []imageRow
}

type imageRow struct {
	label  string
	images images.Set
	isStd  bool
}

// With returns the strip with one more row, of values from 0 to 1.
func (s Strip) With(label string, row images.Set) Strip {
	s.rows = append(slices.Clip(s.rows), imageRow{label: label, images: row})
	return s
}

// WithStd is With for standard deviations. Those of pixels are small, so the grid draws
// them on a scale of their own, which it shows at its foot.
func (s Strip) WithStd(label string, row images.Set) Strip {
	s = s.With(label, row)
	s.rows[len(s.rows)-1].isStd = true
	return s
}
