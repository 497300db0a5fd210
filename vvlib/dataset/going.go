package dataset

import (
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/shapes"
)

// ShapesName is shapes.Name.
const ShapesName = shapes.Name

// Shapes is shapes.Draw.
func Shapes(n int, seed uint64) images.Set { return shapes.Draw(n, seed) }

// All is Store.Sets.
func All() []Set { return manifest() }

// Named is Store.Named.
func Named(name string) (Set, error) { return Store{}.Named(name) }
