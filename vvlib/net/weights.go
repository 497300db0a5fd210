package net

import (
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/mat"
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

// Tensor copies the array into a new tensor.
func (a Array) Tensor() *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(a.Values, a.Dims...)
}

// Weights are a model's values by name.
type Weights map[string]Array

// Init fills an array with initial weights. inputs holds candidate rows for
// weights that start from data, such as pseudo-inputs.
type Init func(rng *rand.Rand, inputs *mat.Dense, into Array)

// Uniform draws each weight from [−limit, limit].
func Uniform(limit float64) Init {
	return func(rng *rand.Rand, _ *mat.Dense, into Array) {
		for i := range into.Values {
			into.Values[i] = float32(limit * (2*rng.Float64() - 1))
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
