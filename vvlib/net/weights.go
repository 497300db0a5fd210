package net

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/spatial"
)

// Array is a row-major tensor in ordinary memory, tied to no backend.
type Array struct {
	Dims   []int
	Values []float32
}

// NewArray returns an array of zeros.
func NewArray(dims ...int) Array { return Array{Dims: dims, Values: make([]float32, size(dims))} }

func size(dims []int) int {
	n := 1
	for _, d := range dims {
		n *= d
	}
	return n
}

// ArrayOf copies a float32 tensor. Like GoMLX's accessors, it panics if the device fails.
func ArrayOf(t *tensors.Tensor) Array {
	return Array{Dims: slices.Clone(t.Shape().Dimensions), Values: tensors.MustCopyFlatData[float32](t)}
}

// Tensor copies the array into a new tensor.
func (a Array) Tensor() *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(a.Values, a.Dims...)
}

// Weights are a model's values by name.
type Weights map[string]Array

// For returns the array of a spec, or an error if it is absent or of another shape.
func (w Weights) For(spec Spec) (Array, error) {
	array := w[spec.Name]
	if !slices.Equal(array.Dims, spec.Dims) {
		return array, fmt.Errorf("the network needs weights %q of shape %v, and the model has %v", spec.Name, spec.Dims, array.Dims)
	}
	return array, nil
}

// OnDevice copies the arrays of specs to a backend. GoMLX would do so at their
// first use, which two goroutines cannot safely share.
func (w Weights) OnDevice(backend compute.Backend, specs []Spec) ([]*tensors.Tensor, error) {
	all := make([]*tensors.Tensor, len(specs))
	for i, spec := range specs {
		array, err := w.For(spec)
		if err != nil {
			return nil, err
		}
		all[i] = array.Tensor()
		if err := all[i].MaterializeOnDevice(backend, true, 0); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Init fills an array with initial weights. inputs holds candidate rows for
// weights that start from data, such as pseudo-inputs.
type Init func(rng *rand.Rand, inputs *mat.Dense, into Array)

// Initial returns the starting value of the weights. Each name has a random
// stream of its own, so adding a part to a model leaves the others as they were.
func (s Spec) Initial(seed uint64, inputs *mat.Dense) Array {
	array := NewArray(s.Dims...)
	s.Init(random.Stream(seed, s.Name), inputs, array)
	return array
}

// Uniform draws each weight from [−limit, limit].
func Uniform(limit float64) Init {
	return func(rng *rand.Rand, _ *mat.Dense, into Array) {
		for i := range into.Values {
			into.Values[i] = float32(limit * (2*rng.Float64() - 1))
		}
	}
}

// StandardNormal draws each weight from N(0, 1).
func StandardNormal(rng *rand.Rand, _ *mat.Dense, into Array) {
	for i := range into.Values {
		into.Values[i] = float32(rng.NormFloat64())
	}
}

// KMeansCentres fills [k, inputs] with the best of that many runs of k-means.
func KMeansCentres(starts int) Init {
	return func(rng *rand.Rand, inputs *mat.Dense, into Array) {
		for i, x := range spatial.KMeans(inputs, into.Dims[0], starts, rng).RawMatrix().Data {
			into.Values[i] = float32(x)
		}
	}
}

// Constant sets each weight to value.
func Constant(value float64) Init {
	return func(_ *rand.Rand, _ *mat.Dense, into Array) {
		for i := range into.Values {
			into.Values[i] = float32(value)
		}
	}
}

// SampledRows fills [inputs, n] with n rows drawn without replacement, for as
// long as there are rows left.
func SampledRows(rng *rand.Rand, inputs *mat.Dense, into Array) {
	available, _ := inputs.Dims()
	order, n := rng.Perm(available), into.Dims[1]
	for j := range n {
		for i, x := range inputs.RawRowView(order[j%available]) {
			into.Values[i*n+j] = float32(x)
		}
	}
}
