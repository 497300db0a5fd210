package net

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"path"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/op"
)

// Network is a trainable function of each row. A model calls it once for each
// quantity that it learns, in a scope of its own.
type Network interface {
	// Apply maps x [inputs, rows] to [outputs, rows].
	Apply(s Scope, x *Node, outputs int) *Node
}

// MLP is a stack of dense layers with a linear output.
type MLP struct {
	Hidden     []int      `json:"hidden"`
	Activation Activation `json:"activation"`
	// FanInInit draws weights and biases from U(±1/√inputs), as PyTorch does.
	// Otherwise weights are Glorot-uniform and biases zero, as in Keras.
	FanInInit bool `json:"fan_in_init,omitempty"`
	// ZeroOutput starts the last layer at zero, so that the network starts as a constant.
	ZeroOutput bool `json:"zero_output,omitempty"`
	// OutputGain scales the starting weights of the last layer. 0 means 1.
	OutputGain float64 `json:"-"`
	// OutputBias, if not nil, gives the last layer's starting biases, [outputs].
	OutputBias Init `json:"-"`
	// BatchNorm normalises each hidden layer before its activation.
	BatchNorm bool `json:"batch_norm,omitempty"`
}

// Apply implements Network.
func (m MLP) Apply(s Scope, x *Node, outputs int) *Node {
	if x.Rank() != 2 {
		exceptions.Panicf("a network takes [inputs, rows], not %s", x.Shape())
	}
	for i, units := range m.Hidden {
		x = dense(s, fmt.Sprint("hidden", i), m.initLayer, x, units)
		if m.BatchNorm {
			x = batchNorm(s.In(fmt.Sprint("norm", i)), x)
		}
		x = m.Activation.in(s, x)
	}
	return dense(s, "output", m.initOutput, x, outputs)
}

// dense keeps the biases as a last column of the weights: one tensor a layer
// halves the optimiser's operations.
func dense(s Scope, name string, init Init, x *Node, outputs int) *Node {
	inputs := x.Shape().Dim(0)
	w := s.Weight(name, init, outputs, inputs+1)
	var whitening *Node
	if s.whitening != nil {
		whitening = s.whitening(path.Join(s.prefix, name), x)
	}
	// A custom gradient copies the weights on the Go backend, even if it is never taken.
	if s.running == nil || s.unfused {
		return op.Affine(op.Whitened(w, whitening), x)
	}
	return op.TrainedAffine(w, x, whitening)
}

func (m MLP) initLayer(rng *rand.Rand, _ *mat.Dense, into Array) {
	outputs, inputs := into.Dims[0], into.Dims[1]-1
	if m.FanInInit {
		Uniform(1/math.Sqrt(float64(inputs)))(rng, nil, into)
		return
	}
	Uniform(math.Sqrt(6/float64(inputs+outputs)))(rng, nil, into)
	setBiases(into, make([]float32, outputs))
}

func (m MLP) initOutput(rng *rand.Rand, data *mat.Dense, into Array) {
	if !m.ZeroOutput {
		m.initLayer(rng, nil, into)
	}
	for i := range into.Values {
		into.Values[i] *= float32(cmp.Or(m.OutputGain, 1))
	}
	if m.OutputBias != nil {
		biases := NewArray(into.Dims[0])
		m.OutputBias(rng, data, biases)
		setBiases(into, biases.Values)
	}
}

// setBiases sets the last column of a layer's weights.
func setBiases(layer Array, biases []float32) {
	columns := layer.Dims[1]
	for output, bias := range biases {
		layer.Values[(output+1)*columns-1] = bias
	}
}
