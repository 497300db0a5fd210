package op

import (
	"fmt"

	"github.com/gomlx/compute/gobackend"
	. "github.com/gomlx/gomlx/core/graph"
)

// Affine maps x [in, rows] to [out, rows] by w [out, in+1], whose last column
// holds the biases.
func Affine(w, x *Node) *Node {
	in, out := x.Shape().Dim(0), w.Shape().Dim(0)
	linear := Slice(w, AxisRange(), AxisRange(0, in))
	var value *Node
	var dWeights func(v *Node) *Node
	dInputs := func(v *Node) *Node { return MatProduct(Slice(Transpose(w, 0, 1), AxisRange(0, in)), v) }
	// Cutting the biases from large weights would copy them, three times a step.
	large := in*out >= 1<<14
	if large {
		dInputs = func(v *Node) *Node { return Slice(Einsum("oi,or->ir", w, v), AxisRange(0, in)) }
	}
	// The biases cost a pass over one side of the layer; take the smaller side.
	if in < out || large {
		padded := Concatenate([]*Node{x, OnesLike(Slice(x, AxisElem(0)))}, 0)
		value = MatProduct(w, padded)
		dWeights = func(v *Node) *Node { return OuterSum(v, padded) }
	} else {
		value = Add(MatProduct(linear, x), Slice(w, AxisRange(), AxisElem(in)))
		dWeights = func(v *Node) *Node {
			return Concatenate([]*Node{OuterSum(v, x), ReduceAndKeep(v, ReduceSum, 1)}, 1)
		}
	}
	return WithGradient(value, []*Node{w, x}, func(v *Node) []*Node {
		return []*Node{dWeights(v), dInputs(v)}
	})
}

// MatProduct is a [m, k] times b [k, n], for use inside closed-form gradients.
func MatProduct(a, b *Node) *Node {
	return inWholeTiles(a, func(a *Node) *Node { return DotProduct(a, b) })
}

// OuterSum is a [m, rows] times the transpose of b [n, rows].
func OuterSum(a, b *Node) *Node {
	return inWholeTiles(a, func(a *Node) *Node { return Einsum("mr,nr->mn", a, b) })
}

// inWholeTiles pads the left operand of a product with zero rows. The Go
// backend's small kernels take four rows at a time and finish the rest in
// scalar code, which is some forty times slower.
func inWholeTiles(a *Node, multiply func(*Node) *Node) *Node {
	const tile = 4
	rows := a.Shape().Dim(0)
	if rows%tile == 0 || fmt.Sprint(a.Graph().Backend()) != gobackend.BackendName {
		return multiply(a)
	}
	zeros := BroadcastToDims(ScalarZero(a.Graph(), a.DType()), tile-rows%tile, a.Shape().Dim(1))
	return Slice(multiply(Concatenate([]*Node{a, zeros}, 0)), AxisRange(0, rows))
}
