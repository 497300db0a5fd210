package net

import (
	"path"

	. "github.com/gomlx/gomlx/core/graph"
)

// batchNorm standardises each unit of x [units, rows], then scales and shifts it.
// Training uses the batch's own moments, and everything else their running means.
func batchNorm(s Scope, x *Node) *Node {
	const momentum, epsilon = 0.99, 1e-3
	units := x.Shape().Dim(0)
	moment := func(name string, initial float64, of func() *Node) *Node {
		running := s.Weight(name, Constant(initial), units, 1)
		if s.running == nil || s.frozen {
			return running
		}
		value := ReduceAndKeep(of(), ReduceMean, 1)
		s.running[path.Join(s.prefix, name)] = Add(MulScalar(running, momentum), MulScalar(value, 1-momentum))
		return value
	}
	centred := Sub(x, moment("mean", 0, func() *Node { return x }))
	variance := moment("variance", 1, func() *Node { return Square(centred) })
	scale := Mul(s.Weight("scale", Constant(1), units, 1), Rsqrt(AddScalar(variance, epsilon)))
	return Add(Mul(centred, scale), s.Weight("shift", Constant(0), units, 1))
}
