package infer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// Problem is a target whose evidence is 1, so that a bound is minus a KL.
type Problem struct {
	Name string
	Target
	// Gap is the least KL that mean-field can reach.
	Gap float64
}

// Closed is the share of mean-field's gap that a fit has closed.
func (p Problem) Closed(e Evidence) float64 { return 1 + e.Bound/p.Gap }

func normalLogProb(z, mean *Node, variance float64) *Node {
	return Gaussian{mean, AddScalar(ZerosLike(z), math.Log(variance)/2)}.LogProb(z)
}

// Chain is z₁ ~ N(0, 1) and zᵢ ~ N(0.9 zᵢ₋₁, 0.19). In two dimensions it is a
// Normal with a correlation of 0.9.
func Chain(dims int) Problem {
	return Problem{"correlated Normal", Target{dims, func(z *Node) *Node {
		earlier, later := Slice(z, AxisRange(0, dims-1)), Slice(z, AxisRangeToEnd(1))
		return Add(StandardLogProb(Slice(z, AxisElem(0))), normalLogProb(later, MulScalar(earlier, 0.9), 0.19))
	}}, (float64(dims-2)*math.Log(1.81) - math.Log(0.19)) / 2}
}

// Banana is z₁ ~ N(0, 1) and z₂ ~ N(z₁² − 1, 0.25).
func Banana() Problem {
	a := (math.Sqrt(65) - 1) / 32
	return Problem{"banana", Target{2, func(z *Node) *Node {
		first, second := op.Halves(z)
		return Add(StandardLogProb(first), normalLogProb(second, MinusOne(Square(first)), 0.25))
	}}, (a-1-math.Log(a))/2 + 4*a*a}
}

// TwoModes is the equal mixture of N(±(1.5, 1.5), 0.25·I).
func TwoModes() Problem {
	return Problem{"two modes", Target{2, func(z *Node) *Node {
		first, second := normalLogProb(z, ConstAs(z, 1.5), 0.25), normalLogProb(z, ConstAs(z, -1.5), 0.25)
		top := StopGradient(Max(first, second))
		return Add(top, Log(MulScalar(Add(Exp(Sub(first, top)), Exp(Sub(second, top))), 0.5)))
	}}, math.Ln2}
}
