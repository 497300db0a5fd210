package op

import (
	"strings"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/backend"
)

// Affine maps x [in, rows] to [out, rows] by w [out, in+1], whose last column
// holds the biases.
func Affine(w, x *Node) *Node {
	if padsInput(w) {
		return MatProduct(w, withOnes(x))
	}
	in := x.Shape().Dim(0)
	return Add(MatProduct(Slice(w, AxisRange(), AxisRange(0, in)), x), Slice(w, AxisRange(), AxisElem(in)))
}

// TrainedAffine is Affine with a cheaper gradient, which cannot be differentiated again.
// That of w is multiplied by whitening, as in Whitened.
func TrainedAffine(w, x, whitening *Node) *Node {
	if x.Shape().Dim(1) > w.Shape().Dim(0) { // (v·xᵀ)·P is then less work than v·(P·x)ᵀ.
		w, whitening = Whitened(w, whitening), nil
	}
	inputs := AxisRange(0, x.Shape().Dim(0))
	return WithGradient(Affine(w, x), []*Node{w, x}, func(v *Node) []*Node {
		var dWeights *Node
		switch {
		case whitening != nil:
			dWeights = OuterSum(v, MatProduct(whitening, withOnes(x)))
		case padsInput(w):
			dWeights = OuterSum(v, withOnes(x))
		default:
			dWeights = Concatenate([]*Node{OuterSum(v, x), ReduceAndKeep(v, ReduceSum, 1)}, 1)
		}
		// The weights are transposed outright. Given a product with the transpose, the Go backend
		// transposes v as well, and XLA takes a slower kernel and copies w before Adam changes it.
		dInputs := MatProduct(Slice(Transpose(w, 0, 1), inputs), v)
		return []*Node{dWeights, dInputs}
	})
}

// Whitened is w [out, in+1], with its gradient multiplied from the right by a symmetric matrix. Nil is the identity.
func Whitened(w, whitening *Node) *Node {
	if whitening == nil {
		return w
	}
	return IdentityWithCustomGradient(w, func(_, v *Node) *Node { return MatProduct(v, whitening) })
}

// SecondMoments is Σ x·xᵀ over the columns of x [in, rows], each with a last 1 for the biases: [in+1, in+1].
func SecondMoments(x *Node) *Node { return OuterSum(withOnes(x), withOnes(x)) }

// padsInput says how the biases come in. They cost a pass over one side of the
// layer, so take the smaller side; but cutting them from large weights would copy those.
func padsInput(w *Node) bool {
	const large = 1 << 13
	return w.Shape().Dim(1) <= w.Shape().Dim(0) || w.Shape().Size() >= large
}

func withOnes(x *Node) *Node { return Concatenate([]*Node{x, OnesLike(Slice(x, AxisElem(0)))}, 0) }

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
	if rows%tile == 0 || !onGoBackend(a) {
		return multiply(a)
	}
	zeros := BroadcastToDims(ScalarZero(a.Graph(), a.DType()), tile-rows%tile, a.Shape().Dim(1))
	return Slice(multiply(Concatenate([]*Node{a, zeros}, 0)), AxisRange(0, rows))
}

func onGoBackend(x *Node) bool { return strings.HasPrefix(backend.Name(x.Graph().Backend()), "go") }
