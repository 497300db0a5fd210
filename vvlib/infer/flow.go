package infer

import (
	"cmp"
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// Flow passes a mean-field draw through planar maps z + u·tanh(wᵀz + b)
// (Rezende and Mohamed, 2015).
type Flow struct {
	MeanField
	Length int // 0 means 8.
}

// Draw implements Family.
func (f Flow) Draw(s Site) Draw {
	d, n, length := f.MeanField.Draw(s), s.Dims, cmp.Or(f.Length, 8)
	dot := func(a, b *Node) *Node { return ReduceAndKeep(Mul(a, b), ReduceSum, -2) }
	if s.Features != nil { // Every map answers to every feature, and a long flow diverges on the sum of their steps.
		s.Features = MulScalar(s.Features, 1/math.Sqrt(float64(length)))
	}
	local := func(name string, n int, init net.Init) *Node {
		return Reshape(s.Local(name, length*n, init), length, n, -1)
	}
	u, w, b := local("u", n, net.Constant(0)), local("w", n, net.Uniform(math.Sqrt(3/float64(n)))), local("b", 1, net.Uniform(0.5))
	// u is moved along w until wᵀu > −1, which makes the map invertible. The
	// shift by log(e − 1) lets u = 0 stay where it is, so a flow starts as the identity.
	raw := dot(w, u)
	slopes := MaxScalar(MinusOne(net.Positive(AddScalar(raw, math.Log(math.E-1)))), -0.9999)
	u = Add(u, Mul(w, Div(Sub(slopes, raw), AddScalar(dot(w, w), 1e-12))))

	us, ws, h := op.Unstack(u), op.Unstack(w), op.Unstack(b)
	for i := range h {
		h[i] = Tanh(Add(dot(ws[i], d.Z), h[i]))
		d.Z = Add(d.Z, Mul(us[i], h[i]))
	}
	d.LogQ = Sub(d.LogQ, ReduceSum(Log(OnePlus(Mul(slopes, OneMinus(Square(Stack(h, 0)))))), 0, 1))
	return d
}
