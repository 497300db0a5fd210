package dataset

import (
	"slices"

	"github.com/vv/vv/vvlib/internal/shapes"
)

var classNames = map[string][]string{
	"mnist":         {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"},
	"fashion-mnist": {"T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot"},
	shapes.Name:     {"disc", "ring", "block", "box", "wedge", "triangle", "flat", "flat ring", "tall", "tall ring"},
}

// Classes names the labels of a set of images, from 0 on. It is nil for a set without labels.
func (Store) Classes(name string) []string { return slices.Clone(classNames[name]) }
