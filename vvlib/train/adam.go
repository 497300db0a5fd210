package train

import (
	"cmp"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

const (
	meanDecay    = 0.9
	defaultBeta2 = 0.999
)

// state is a model in training. The zero value starts from scratch, and one
// state may pass through several problems that name the same weights.
type state struct {
	Weights net.Weights // After the last step taken.

	mean, square net.Weights    // Adam's moments.
	updates      map[string]int // By group.
	noise        *rand.PCG
}

// adamTerms is the number of values that adamCoefficients gives.
const adamTerms = 3

// adamCoefficients returns the step size, with Adam's bias correction for the
// nth update, and the shares that the gradient takes in the two moments.
func (p Problem) adamCoefficients(rate float64, n int) [adamTerms]float32 {
	squareDecay := cmp.Or(p.Beta2, defaultBeta2)
	corrected := rate * math.Sqrt(1-math.Pow(squareDecay, float64(n))) / (1 - math.Pow(meanDecay, float64(n)))
	return [...]float32{float32(corrected), 1 - meanDecay, float32(1 - squareDecay)}
}

// clip limits the gradients as the problem asks.
func (p Problem) clip(gradients []*Node) {
	if p.ClipValue > 0 {
		for i, gradient := range gradients {
			gradients[i] = ClipScalar(gradient, -p.ClipValue, p.ClipValue)
		}
	}
	if p.ClipNorm > 0 {
		squares := ScalarZero(gradients[0].Graph(), gradients[0].DType())
		for _, gradient := range gradients {
			flat := Reshape(gradient, -1)
			squares = Add(squares, DotProduct(flat, flat))
		}
		scale := MinScalar(MulScalar(Rsqrt(squares), p.ClipNorm), 1)
		for i, gradient := range gradients {
			gradients[i] = Mul(gradient, scale)
		}
	}
}

// adamUpdate changes nothing when its coefficients are zero.
func (p Problem) adamUpdate(weight, mean, square, gradient, coefficients *Node) (_, _, _ *Node) {
	mean = Add(mean, Mul(Sub(gradient, mean), op.At(coefficients, 1)))
	square = Add(square, Mul(Sub(Square(gradient), square), op.At(coefficients, 2)))
	change := Div(Mul(mean, op.At(coefficients, 0)), AddScalar(Sqrt(square), p.Epsilon))
	if p.Decay > 0 {
		weight = Mul(weight, OneMinus(MulScalar(op.At(coefficients, 0), p.Decay)))
	}
	return Sub(weight, change), mean, square
}
