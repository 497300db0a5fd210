package infer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// Each constraint maps free coordinates x to the parameter, and adds the log of the map's Jacobian determinant.
// So a prior is written in the parameter's own units.

// Real declares a parameter that takes any value. With no shape it is a single number.
func (m *Model) Real(name string, shape ...int) *Node {
	return m.record(name, shape, m.take(sizeOf(name, shape)))
}

// Positive declares a parameter above 0, as exp x.
func (m *Model) Positive(name string, shape ...int) *Node {
	return m.Bounded(name, 0, math.Inf(1), shape...)
}

// Bounded declares a parameter between low and high, as low + (high − low)·sigmoid x.
// One of the bounds may be infinite, and the parameter then lies exp x from the other.
func (m *Model) Bounded(name string, low, high float64, shape ...int) *Node {
	if !(low < high) {
		exceptions.Panicf("the lower bound of %s, %g, must be below its upper bound, %g", name, low, high)
	}
	x := m.take(sizeOf(name, shape))
	hasLow, hasHigh := !math.IsInf(low, 0), !math.IsInf(high, 0)
	switch {
	case hasLow && hasHigh:
		// The slope of the sigmoid is sigmoid(x)·sigmoid(−x), whose log is x − 2·softplus x.
		m.Add(AddScalar(Sub(x, MulScalar(net.Positive(x), 2)), math.Log(high-low)))
		x = AddScalar(MulScalar(Sigmoid(x), high-low), low)
	case hasLow:
		m.Add(x)
		x = AddScalar(Exp(x), low)
	case hasHigh:
		m.Add(x)
		x = AddScalar(Neg(Exp(x)), high)
	}
	return m.record(name, shape, x)
}

// Ordered declares n increasing values. The first is free, and each lies exp x above the last.
func (m *Model) Ordered(name string, n int) *Node {
	steps := []*Node{m.take(min(1, sizeOf(name, []int{n})))}
	if n > 1 {
		logGaps := m.take(n - 1)
		m.Add(logGaps)
		steps = append(steps, Exp(logGaps))
	}
	sums := ConvertDType(LowerTriangular(m.z.Graph(), n), m.z.DType()) // [n, n]
	return m.record(name, []int{n}, DotProduct(sums, Concatenate(steps, 0)))
}

// Simplex declares n positive values that sum to 1, as the softmax of n−1 free ones and a 0.
// The Jacobian determinant is the product of all n.
func (m *Model) Simplex(name string, n int) *Node {
	if n < 2 {
		exceptions.Panicf("the simplex %s needs at least 2 values, not %d", name, n)
	}
	free := m.take(n - 1)
	logits := Concatenate([]*Node{free, ZerosLike(Slice(free, AxisElem(0)))}, 0)
	logShares := Sub(logits, InsertAxes(op.LogSumExp(logits), 0))
	m.Add(logShares)
	return m.record(name, []int{n}, Exp(logShares))
}

func sizeOf(name string, shape []int) int {
	size := 1
	for _, length := range shape {
		if length < 1 {
			exceptions.Panicf("%s has the shape %v, and each length must be at least 1", name, shape)
		}
		size *= length
	}
	return size
}
