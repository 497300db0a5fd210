package net

import (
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

// in is the activation of x as the scope needs it. GoMLX's own SiLU cannot be differentiated twice.
func (a Activation) in(s Scope, x *Node) *Node {
	if a == SiLU && s.unfused {
		return Mul(x, Sigmoid(x))
	}
	return a.Apply(x)
}

// Positive is the softplus, log(1 + eˣ).
func Positive(x *Node) *Node { return op.Positive(x) }
