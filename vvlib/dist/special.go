// Package dist builds the Gamma, Normal and Student-t distributions, and the
// special functions behind them, as GoMLX graphs.
//
// Rows are the last axis throughout: a batch of D-dimensional values has shape
// [D, rows]. Functions are elementwise unless they say otherwise, and work in
// float32 and float64.
package dist

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// bernoulli holds B₂, B₄, …, the numbers behind every series in this file.
var bernoulli = []float64{1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6}

// shift is how far the recurrences raise x before an asymptotic series reaches
// the precision of its type.
func shift(x *Node) int {
	if x.DType() == dtypes.Float64 {
		return 10
	}
	return 3
}

// series is Σ weight(2k)·B₂ₖ·r^(2k−2) over k ≥ 1, for r = 1/(x + shift).
func series(r *Node, weight func(n float64) float64) *Node {
	terms := 4
	if r.DType() == dtypes.Float64 {
		terms = len(bernoulli)
	}
	coefficients := make([]float64, terms)
	for k := range coefficients {
		coefficients[k] = weight(float64(2*k+2)) * bernoulli[k]
	}
	return op.Polynomial(Square(r), coefficients...)
}

// overShift combines term(x), term(x+1), …, term(x+shift−1).
func overShift(x *Node, combine func(a, b *Node) *Node, term func(*Node) *Node) *Node {
	total := term(x)
	for i := 1; i < shift(x); i++ {
		total = combine(total, term(AddScalar(x, i)))
	}
	return total
}

// Lgamma is log Γ(x), for x > 0.
func Lgamma(x *Node) *Node { return op.WithSlope(lgamma(x), x, func() *Node { return digamma(x) }) }

// Digamma is ψ(x), the derivative of Lgamma.
func Digamma(x *Node) *Node { return op.WithSlope(digamma(x), x, func() *Node { return trigamma(x) }) }

// trigamma is ψ′(x), the derivative of Digamma.
func trigamma(x *Node) *Node {
	r := Reciprocal(AddScalar(x, shift(x)))
	tail := series(r, func(float64) float64 { return 1 })
	tail = Mul(r, OnePlus(Mul(r, AddScalar(Mul(r, tail), 0.5)))) // r + r²/2 + r³·series
	return Add(tail, overShift(x, Add, func(t *Node) *Node { return Reciprocal(Square(t)) }))
}

// lgamma is Stirling's series at y = x + shift, brought back to x by Γ(x+1) = x·Γ(x).
func lgamma(x *Node) *Node {
	y := AddScalar(x, shift(x))
	r := Reciprocal(y)
	// Each factor of the recurrence is divided by y, so that the product cannot overflow.
	factors := overShift(x, Mul, func(t *Node) *Node { return Mul(t, r) })
	stirling := Sub(Mul(AddScalar(x, -0.5), Log(y)), y)
	remainder := Mul(r, series(r, func(n float64) float64 { return 1 / (n * (n - 1)) }))
	raised := Add(stirling, remainder)
	return AddScalar(Sub(raised, Log(factors)), 0.5*log2Pi)
}

// digamma is the asymptotic series at y = x + shift, brought back to x by ψ(x+1) = ψ(x) + 1/x.
func digamma(x *Node) *Node {
	y := AddScalar(x, shift(x))
	r := Reciprocal(y)
	tail := series(r, func(n float64) float64 { return 1 / n })
	remainder := Mul(r, AddScalar(Mul(r, tail), 0.5)) // r/2 + r²·series
	return Sub(Sub(Log(y), remainder), overShift(x, Add, Reciprocal))
}

// lgammaHalfStep is log Γ(x+½) − log Γ(x). Subtracting the two would leave
// float32 no digits for large x.
func lgammaHalfStep(x *Node) *Node {
	y := AddScalar(x, shift(x))
	r := Reciprocal(y)
	factors := overShift(x, Mul, func(t *Node) *Node { return Div(t, AddScalar(t, 0.5)) })
	remainder := series(r, func(n float64) float64 { return (math.Pow(2, 1-n) - 2) / (n * (n - 1)) })
	return Add(Log(Mul(Sqrt(y), factors)), Mul(r, remainder))
}
