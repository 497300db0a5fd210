package dlgm

import (
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// window is DRAW's attention, a grid of Gaussian filters. Columns come first here, for batched products.
type window struct {
	down, across *Node // F_y and F_x, [columns, side, height or width]; each filter sums to 1.
	gain         *Node // γ, [1, columns]
}

// The outputs of the layer that places a window.
const (
	centreDown = iota
	centreAcross
	logStride
	logVariance
	logGain
	windowOutputs
)

// window places side × side filters from the decoder's state. They start over the whole image.
func (d draw) window(s net.Scope, state *Node, side int) window {
	const leastSum = 1e-4                                               // A filter may lie outside the image.
	outputs := net.MLP{ZeroOutput: true}.Apply(s, state, windowOutputs) // [windowOutputs, columns]

	output := func(i int) *Node { return Reshape(op.At(outputs, i), -1, 1, 1) } // [columns, 1, 1]
	count := func(axis int, dims ...int) *Node {
		return Iota(state.Graph(), shapes.Make(state.DType(), dims...), axis)
	}
	filters := func(centre *Node, pixels int) *Node {
		stride := MulScalar(Exp(output(logStride)), float64(pixels-1)/float64(side-1))
		middle := MulScalar(OnePlus(centre), float64(pixels-1)/2)
		offsets := AddScalar(count(1, 1, side, 1), -float64(side-1)/2) // [1, side, 1]
		places := Add(middle, Mul(stride, offsets))                    // [columns, side, 1]
		distances := Square(Sub(count(2, 1, 1, pixels), places))       // [columns, side, pixels]
		exponent := MulScalar(Exp(Neg(output(logVariance))), -0.25)    // −1/2σ², where σ² starts at 2
		bumps := Exp(Mul(distances, exponent))
		return Div(bumps, AddScalar(ReduceAndKeep(bumps, ReduceSum, 2), leastSum))
	}
	return window{
		down:   filters(output(centreDown), d.Height),
		across: filters(output(centreAcross), d.Width),
		gain:   Exp(Slice(outputs, AxisElem(logGain))),
	}
}

// read is γ·F_y·X·F_xᵀ, from [pixels, columns] to [side², columns].
func (w window) read(x *Node) *Node {
	columns, height := x.Shape().Dim(1), w.down.Shape().Dim(2)
	x = Reshape(Transpose(x, 0, 1), columns, height, -1) // [columns, height, width]
	rows := Einsum("cuh,chw->cuw", w.down, x)            // [columns, side, width]
	patch := Einsum("cuw,cvw->cuv", rows, w.across)      // [columns, side, side]
	return Mul(Transpose(Reshape(patch, columns, -1), 0, 1), w.gain)
}

// write is F_yᵀ·P·F_x/γ, from [side², columns] to [pixels, columns].
func (w window) write(patch *Node) *Node {
	columns, side := patch.Shape().Dim(1), w.down.Shape().Dim(1)
	patch = Reshape(Transpose(Div(patch, w.gain), 0, 1), columns, side, -1) // [columns, side, side]
	rows := Einsum("cuv,cvw->cuw", patch, w.across)                         // [columns, side, width]
	image := Einsum("cuh,cuw->chw", w.down, rows)                           // [columns, height, width]
	return Transpose(Reshape(image, columns, -1), 0, 1)
}
