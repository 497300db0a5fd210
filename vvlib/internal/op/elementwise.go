package op

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// Polynomial is Σ coefficients[k]·xᵏ, by Horner's rule.
func Polynomial(x *Node, coefficients ...float64) *Node {
	last := len(coefficients) - 1
	sum := AddScalar(MulScalar(x, coefficients[last]), coefficients[last-1])
	for k := last - 2; k >= 0; k-- {
		sum = AddScalar(Mul(sum, x), coefficients[k])
	}
	return sum
}

// Positive is the softplus, log(1 + eˣ).
func Positive(x *Node) *Node {
	const large = 1 << 14
	if onGoBackend(x) || x.Shape().Size() < large || x.DType() != dtypes.Float32 {
		return WithSlope(activation.Softplus(x), x, func() *Node { return Sigmoid(x) })
	}
	// The Go backend has a kernel for this, but XLA's logarithm shows on images. With u = exp(−|x|) ≤ 1,
	// log(1 + u) = 2 atanh(s) for s = u/(2 + u) ≤ ⅓, where seven terms of the series fill a float32.
	u := Exp(Neg(Abs(x)))
	s := Div(u, AddScalar(u, 2))
	logOnePlusU := Mul(s, Polynomial(Square(s), 2, 2./3, 2./5, 2./7, 2./9, 2./11, 2./13))
	return WithSlope(Add(MaxScalar(x, 0), logOnePlusU), x, func() *Node {
		return Div(Where(IsPositive(x), OnesLike(u), u), OnePlus(u))
	})
}

// LogSumExp reduces the first axis of x to log Σ exp x.
func LogSumExp(x *Node) *Node {
	top := ReduceAndKeep(x, ReduceMax, 0)
	terms := Exp(Sub(x, top))
	sum := ReduceAndKeep(terms, ReduceSum, 0)
	value := WithGradient(Add(top, Log(sum)), []*Node{x}, func(v *Node) []*Node {
		return []*Node{Mul(terms, Div(v, sum))}
	})
	return Squeeze(value, 0)
}

// LogMeanExp reduces the first axis of x to log mean exp x.
func LogMeanExp(x *Node) *Node {
	return AddScalar(LogSumExp(x), -math.Log(float64(x.Shape().Dim(0))))
}

// Tile sets n copies of x [d, rows] side by side, as [d, n·rows].
func Tile(x *Node, n int) *Node {
	d, rows := x.Shape().Dim(0), x.Shape().Dim(1)
	return Reshape(BroadcastToDims(Reshape(x, d, 1, rows), d, n, rows), d, n*rows)
}

// Halves parts the first axis of x in two.
func Halves(x *Node) (first, second *Node) {
	half := x.Shape().Dim(0) / 2
	return Slice(x, AxisRange(0, half)), Slice(x, AxisRangeToEnd(half))
}

// At is x[i], without the first axis.
func At(x *Node, i int) *Node { return Squeeze(Slice(x, AxisElem(i)), 0) }

// Unstack lists each x[i]. Halving keeps the gradient to log n passes over x, where n slices would take n.
func Unstack(x *Node) []*Node {
	if x.Shape().Dim(0) == 1 {
		return []*Node{Squeeze(x, 0)}
	}
	first, second := Halves(x)
	return append(Unstack(first), Unstack(second)...)
}
