package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
)

// student learns a Student-t, which is a Gamma(ν/2, scale²·ν/2) precision integrated out.
type student struct{ design }

func newStudent(d design) learner { return autoencoder{d, student{d}} }

func (t student) decode(s net.Scope, z *Node) pixels {
	// The authors' floors. The first keeps the variance finite.
	const leastDegrees, leastScale = 3, 1e-6
	degrees := t.positive(s, "freedom", z, leastDegrees, at(2*startingShape)) // ν, [values, codes]
	shape := MulScalar(degrees, 0.5)
	mean := t.mean(s, z)
	scale := t.positive(s, "scale", z, leastScale, atStd)
	return studentPixels(mean, dist.Gamma{Shape: shape, Rate: Mul(shape, Square(scale))})
}
