package infer

import (
	"cmp"
	"fmt"
	"math"

	. "github.com/gomlx/gomlx/core/graph"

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
	d, n := f.MeanField.Draw(s), s.Dims
	dot := func(a, b *Node) *Node { return ReduceAndKeep(Mul(a, b), ReduceSum, 0) }
	for i := range cmp.Or(f.Length, 8) {
		local := func(name string, n int, init net.Init) *Node { return s.Local(fmt.Sprint(name, i), n, init) }
		u, w, b := local("u", n, net.Constant(0)), local("w", n, net.Uniform(math.Sqrt(3/float64(n)))), local("b", 1, net.Uniform(0.5))
		// u is moved along w until wᵀu > −1, which makes the map invertible. The
		// shift by log(e − 1) lets u = 0 stay where it is, so a flow starts as the identity.
		raw := dot(w, u)
		slope := MinusOne(net.Positive(AddScalar(raw, math.Log(math.E-1))))
		u = Add(u, Mul(w, Div(Sub(slope, raw), AddScalar(dot(w, w), 1e-12))))
		h := Tanh(Add(dot(w, d.Z), b))
		d.Z = Add(d.Z, Mul(u, h))
		d.LogQ = Sub(d.LogQ, Squeeze(Log(OnePlus(Mul(slope, OneMinus(Square(h))))), 0))
	}
	return d
}
