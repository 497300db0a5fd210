// Package bind finds the weights that a graph asks its net.Scope for, and serves them to it.
package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
)

// Spec describes one named tensor of weights.
type Spec struct {
	Name  string
	Dims  []int
	Init  net.Init
	Fixed bool // Set once by Init and never trained.
}

// Size is the number of values.
func (s Spec) Size() int { return shapes.Make(dtypes.Float32, s.Dims...).Size() }

// IsNoise tells the draws that a graph took from net.Scope.Noise from its weights.
func (s Spec) IsNoise() bool { return strings.HasPrefix(s.Name, "noise/") }

// Initial returns the starting value of the weights. Each name has a random
// stream of its own, so adding a part to a model leaves the others as they were.
func (s Spec) Initial(seed uint64, inputs *mat.Dense) net.Array {
	array := net.NewArray(s.Dims...)
	s.Init(random.Stream(seed, s.Name), inputs, array)
	return array
}

// In finds the spec's array, and fails if that is absent or of another shape.
func (s Spec) In(weights net.Weights) (net.Array, error) {
	array := weights[s.Name]
	if !slices.Equal(array.Dims, s.Dims) {
		return array, fmt.Errorf("the network needs weights %q of shape %v, and the model has %v", s.Name, s.Dims, array.Dims)
	}
	return array, nil
}

// Declare runs build on a graph that it then discards, and returns the weights that build asked for.
func Declare(device compute.Backend, build func(g *Graph, s net.Scope)) ([]Spec, error) {
	var specs []Spec
	err := exceptions.TryCatch[error](func() {
		g := NewGraph(device, "declare")
		defer g.Finalize()
		nodes := map[string]*Node{}
		build(g, net.Scope{}.Serving(func(name string, init net.Init, dims []int, fixed bool) *Node {
			if nodes[name] == nil {
				nodes[name] = Parameter(g, name, shapes.Make(dtypes.Float32, dims...))
				specs = append(specs, Spec{name, dims, init, fixed})
			}
			return nodes[name]
		}))
	})
	return specs, err
}

// Scope serves one node for each spec.
func Scope(specs []Spec, nodes []*Node) net.Scope {
	return net.Scope{}.Serving(func(name string, _ net.Init, _ []int, _ bool) *Node {
		i := slices.IndexFunc(specs, func(s Spec) bool { return s.Name == name })
		if i < 0 {
			return nil
		}
		return nodes[i]
	})
}

// OnDevice copies the weights of specs to a backend. GoMLX would do so at their
// first use, which two goroutines cannot safely share.
func OnDevice(device compute.Backend, specs []Spec, weights net.Weights) ([]*tensors.Tensor, error) {
	all := make([]*tensors.Tensor, len(specs))
	for i, spec := range specs {
		array, err := spec.In(weights)
		if err != nil {
			return nil, err
		}
		err = exceptions.TryCatch[error](func() { all[i] = Tensor(device, array.Values, array.Dims...) })
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Tensor copies values straight to a backend. Like GoMLX's accessors, it panics if the device fails.
func Tensor[T bool | int32 | uint64 | float32](device compute.Backend, values []T, dims ...int) *tensors.Tensor {
	buffer, err := device.BufferFromFlatData(0, values, shapes.Make(dtypes.FromGenericsType[T](), dims...))
	if err != nil {
		panic(err)
	}
	tensor, err := tensors.FromBuffer(buffer)
	if err != nil {
		panic(err)
	}
	return tensor
}

// ArrayOf copies a float32 tensor. Like GoMLX's accessors, it panics if the device fails.
func ArrayOf(t *tensors.Tensor) net.Array {
	return net.Array{Dims: slices.Clone(t.Shape().Dimensions), Values: tensors.MustCopyFlatData[float32](t)}
}

// Release frees the tensors' memory now. The garbage collector cannot see what they hold on a device.
func Release(all []*tensors.Tensor) {
	for _, t := range all {
		t.MustFinalizeAll()
	}
}
