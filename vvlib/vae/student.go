package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
)

// student learns a Student-t of ν ≥ 3, which is a Gamma(ν/2, scale²·ν/2) precision integrated out.
type student struct{ design }

func (t student) decode(s net.Scope, z *Node) pixels {
	shape := MulScalar(t.positive(s, "freedom", z, 3), 0.5)
	return studentPixels(t.function(s, "mean", z), dist.Gamma{Shape: shape, Rate: Mul(shape, Square(t.positive(s, "scale", z, 1e-6)))})
}
