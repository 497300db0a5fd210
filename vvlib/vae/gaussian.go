package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// fixed gives every pixel one variance, which is not learned.
type fixed struct {
	design
	variance float64
}

func (f fixed) decode(s net.Scope, z *Node) pixels {
	mean := f.function(s, "mean", z)
	p := normalPixels(mean, ConstAs(mean, f.variance))
	p.variance = BroadcastToShape(p.variance, mean.Shape())
	return p
}

// gaussian learns a standard deviation, in the mean's decoder or split from it.
type gaussian struct {
	design
	split bool
}

func (g gaussian) decode(s net.Scope, z *Node) pixels {
	if g.split {
		return normalPixels(g.function(s, "mean", z), Square(net.Positive(g.function(s, "std", z))))
	}
	mean, raw := op.Halves(g.decoded(s, "decoder", z, 2*g.values))
	return normalPixels(mean, Square(net.Positive(raw)))
}

// mapVAE adds the log density of each precision under a Gamma prior.
type mapVAE struct{ gaussian }

func (m mapVAE) objective(s net.Scope, z *Node, batch *train.Batch) *Node {
	p := m.decode(s, z)
	prior := dist.Gamma{Shape: ConstAs(z, m.PriorOptions.Shape), Rate: ConstAs(z, m.PriorOptions.Rate)}
	return Add(p.logLikelihood(batch.Rows), ReduceSum(prior.LogProb(Reciprocal(p.variance)), 0))
}
