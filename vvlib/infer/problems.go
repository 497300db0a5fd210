package infer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/variational"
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
	logStd := AddScalar(ZerosLike(z), math.Log(variance)/2)
	return variational.Gaussian{Mean: mean, LogStd: logStd}.LogProb(z)
}

// Chain is z₁ ~ N(0, 1) and zᵢ ~ N(0.9 zᵢ₋₁, 0.19). In two dimensions it is a
// Normal with a correlation of 0.9.
func Chain(dims int) Problem {
	const correlation, variance = 0.9, 1 - 0.9*0.9
	logJoint := func(z *Node) *Node {
		earlier, later := Slice(z, AxisRange(0, dims-1)), Slice(z, AxisRangeToEnd(1))
		first := StandardLogProb(Slice(z, AxisElem(0)))
		return Add(first, normalLogProb(later, MulScalar(earlier, correlation), variance))
	}
	// The gap is ½(Σ log Λᵢᵢ − log det Λ), for the precision matrix Λ.
	gap := (float64(dims-2)*math.Log(1+correlation*correlation) - math.Log(variance)) / 2
	return Problem{Name: "correlated Normal", Target: Target{Dims: dims, LogJoint: logJoint}, Gap: gap}
}

// Banana is z₁ ~ N(0, 1) and z₂ ~ N(z₁² − 1, 0.25).
func Banana() Problem {
	logJoint := func(z *Node) *Node {
		first, second := op.Halves(z)
		return Add(StandardLogProb(first), normalLogProb(second, MinusOne(Square(first)), 0.25))
	}
	// With a variance of v for z₁, mean-field's KL is ½(v − 1 − log v) + 4v². It is least where 16v² + v = 1.
	v := (math.Sqrt(65) - 1) / 32
	gap := (v-1-math.Log(v))/2 + 4*v*v
	return Problem{Name: "banana", Target: Target{Dims: 2, LogJoint: logJoint}, Gap: gap}
}

// TwoModes is the equal mixture of N(±(1.5, 1.5), 0.25·I).
func TwoModes() Problem {
	logJoint := func(z *Node) *Node {
		first := normalLogProb(z, ConstAs(z, 1.5), 0.25)
		second := normalLogProb(z, ConstAs(z, -1.5), 0.25)
		top := StopGradient(Max(first, second))
		sum := Add(Exp(Sub(first, top)), Exp(Sub(second, top)))
		return Add(top, Log(MulScalar(sum, 0.5)))
	}
	return Problem{Name: "two modes", Target: Target{Dims: 2, LogJoint: logJoint}, Gap: math.Ln2}
}
