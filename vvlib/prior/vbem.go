package prior

import (
	"cmp"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
)

// vbem mixes a fixed grid of 144 Gammas, with weights that depend on the row.
type vbem struct{}

// vbemGrid holds the values that the paper gives to both shape and rate.
var vbemGrid = []float64{0.05, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4}

// KL implements Prior.
func (vbem) KL(m Model, q dist.Gamma) *Node {
	var shapes, rates []float64
	for _, shape := range vbemGrid {
		for _, rate := range vbemGrid {
			shapes = append(shapes, shape)
			rates = append(rates, rate)
		}
	}
	everyDimension := func(values []float64) *Node {
		return BroadcastPrefix(ConstAs(q.Shape, values), q.Shape.Shape().Dim(0))
	}
	grid := dist.Gamma{Shape: everyDimension(shapes), Rate: everyDimension(rates)}
	return q.MixtureKL(dist.GammaMixture{Logits: m.Logits(len(shapes)), Components: grid}, m.Rule())
}

// vbemStar is vbem with trained components in place of the grid.
type vbemStar struct {
	Components int
	// Pace is how many times faster than other weights the components learn; 0 means 1.
	Pace float64
}

// KL implements Prior.
func (p vbemStar) KL(m Model, q dist.Gamma) *Node {
	const startLimit = 3 // Shapes and rates start as softplus of U(−3, 3).
	pace := cmp.Or(p.Pace, 1)
	dims := q.Shape.Shape().Dim(0)
	trained := func(name string) *Node {
		weights := m.Scope.Weight(name, net.Uniform(startLimit/pace), dims, p.Components) // [D, K]
		return net.Positive(MulScalar(weights, pace))
	}
	components := dist.Gamma{Shape: trained("shape"), Rate: trained("rate")}
	return q.MixtureKL(dist.GammaMixture{Logits: m.Logits(p.Components), Components: components}, m.Rule())
}
