package net

import (
	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/op"
)

// Activation names the nonlinearity of a hidden layer.
type Activation string

// The activations.
const (
	ELU        Activation = "elu"
	ReLU       Activation = "relu"
	Sigmoidal  Activation = "sigmoid"
	Hyperbolic Activation = "tanh"
	SiLU       Activation = "silu"
)

// Apply returns the activation of x.
func (a Activation) Apply(x *Node) *Node {
	switch a {
	case ELU:
		slope := Exp(MinScalar(x, 0))
		return op.WithSlope(Max(x, MinusOne(slope)), x, func() *Node { return slope })
	case ReLU:
		return activation.Relu(x)
	case Hyperbolic:
		return Tanh(x)
	case SiLU:
		return activation.Swish(x)
	case Sigmoidal:
		return Sigmoid(x)
	}
	exceptions.Panicf("unknown activation %q", a)
	return nil
}

// Positive is the softplus, log(1 + eˣ).
func Positive(x *Node) *Node {
	const large = 1 << 14
	if x.Shape().Size() < large || x.DType() != dtypes.Float32 {
		return op.WithSlope(activation.Softplus(x), x, func() *Node { return Sigmoid(x) })
	}
	// The Go backend takes logarithms one at a time, which shows on images. With u = exp(−|x|) ≤ 1,
	// log(1 + u) = 2 atanh(s) for s = u/(2 + u) ≤ ⅓, where seven terms fill a float32.
	u := Exp(Neg(Abs(x)))
	s := Div(u, AddScalar(u, 2))
	value := Add(MaxScalar(x, 0), Mul(s, op.Polynomial(Square(s), 2, 2./3, 2./5, 2./7, 2./9, 2./11, 2./13)))
	return op.WithSlope(value, x, func() *Node { return Div(Where(IsPositive(x), OnesLike(u), u), OnePlus(u)) })
}
