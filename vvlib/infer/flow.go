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
	Length int // The number of maps; 0 means 8.
}

// Draw implements Family.
func (f Flow) Draw(s Site) Draw {
	length := cmp.Or(f.Length, 8)
	d := f.MeanField.Draw(s)
	if s.Features != nil {
		// Every map answers to every feature, and a long flow diverges on the sum of their steps.
		s.Features = MulScalar(s.Features, 1/math.Sqrt(float64(length)))
	}
	perMap := func(name string, n int, init net.Init) *Node {
		return Reshape(s.Local(name, length*n, init), length, n, -1) // [maps, n, columns]
	}
	unitLength := net.Uniform(math.Sqrt(3 / float64(s.Dims))) // E wᵀw = 1
	u := perMap("u", s.Dims, net.Constant(0))
	w := perMap("w", s.Dims, unitLength)
	b := perMap("b", 1, net.Uniform(0.5))
	u, slopes := invertible(u, w)

	us, ws, bs := op.Unstack(u), op.Unstack(w), op.Unstack(b)
	activations := make([]*Node, length)
	for i := range length {
		activations[i] = Tanh(Add(dot(ws[i], d.Z), bs[i])) // [1, columns]
		d.Z = Add(d.Z, Mul(us[i], activations[i]))
	}
	// The Jacobian determinant of a map is 1 + wᵀu·(1 − tanh²).
	derivatives := OneMinus(Square(Stack(activations, 0))) // [maps, 1, columns]
	logJacobians := Log(OnePlus(Mul(slopes, derivatives)))
	d.LogQ = Sub(d.LogQ, ReduceSum(logJacobians, 0, 1))
	return d
}

// invertible moves u along w until the slope wᵀu is above −1, which makes a planar map invertible.
func invertible(u, w *Node) (moved, slopes *Node) {
	const (
		leastSlope = -0.9999 // Keeps the Jacobian off 0 in float32.
		tiny       = 1e-12   // Guards the division where w is 0.
	)
	raw := dot(w, u)
	// softplus(log(e − 1)) = 1, so u = 0 stays where it is and a flow starts as the identity.
	positive := net.Positive(AddScalar(raw, math.Log(math.E-1)))
	slopes = MaxScalar(MinusOne(positive), leastSlope)
	distance := Div(Sub(slopes, raw), AddScalar(dot(w, w), tiny))
	return Add(u, Mul(w, distance)), slopes
}

// dot multiplies vectors […, n, columns] into […, 1, columns].
func dot(a, b *Node) *Node { return ReduceAndKeep(Mul(a, b), ReduceSum, -2) }
