package infer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/vv/vv/vvlib/internal/frame"
)

// quantity is a parameter, or a value derived from parameters.
type quantity struct {
	name   string
	shape  []int // Empty for a single number.
	endOfZ int   // The coordinates that it and the earlier ones take.
}

// elements names each value in row-major order, as mu, theta[0] or w[0,1].
func (q quantity) elements() []string {
	if len(q.shape) == 0 {
		return []string{q.name}
	}
	var names []string
	for _, index := range combin.Cartesian(q.shape) {
		names = append(names, q.name+strings.ReplaceAll(fmt.Sprint(index), " ", ","))
	}
	return names
}

// quantities are those of a model, and the way to them from its coordinates.
type quantities struct {
	dims     int
	declared []quantity
	values   *frame.Map // Nil where they are the coordinates themselves.
}

// coordinates are the quantities of a Target.
func coordinates(dims int) quantities {
	return quantities{dims: dims, declared: []quantity{{name: "z", shape: []int{dims}, endOfZ: dims}}}
}

func (all quantities) size() (size int) {
	for _, q := range all.declared {
		size += sizeOf(q.name, q.shape)
	}
	return size
}

// owner names the element that a coordinate stands for.
func (all quantities) owner(coordinate int) string {
	i := slices.IndexFunc(all.declared, func(q quantity) bool { return coordinate < q.endOfZ })
	if i > 0 {
		coordinate -= all.declared[i-1].endOfZ
	}
	return all.declared[i].elements()[coordinate]
}

// at gives the quantities at the points z [dims, draws].
func (all quantities) at(ctx context.Context, z *mat.Dense) (*Draws, error) {
	d := &Draws{values: z}
	if all.values != nil {
		var err error
		d.values, err = all.values.Apply(ctx, z)
		if err != nil {
			return nil, err
		}
	}
	for _, q := range all.declared {
		for _, name := range q.elements() {
			d.elements = append(d.elements, element{name: name, quantity: q.name})
		}
	}
	return d, nil
}
