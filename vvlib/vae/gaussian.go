package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// fixed gives every pixel one variance, which is not learned.
type fixed struct{ design }

func newFixed(d design) learner { return autoencoder{d, fixed{d}} }

func (f fixed) decode(s net.Scope, z *Node) pixels {
	mean := f.mean(s, z) // [values, codes]
	p := normalPixels(mean, ConstAs(mean, f.method.variance))
	p.variance = BroadcastToShape(p.variance, mean.Shape())
	return p
}

// rawStd starts a standard deviation before its softplus.
var rawStd = start(atStd).beforePositive(0)

// joint learns the mean and the standard deviation in one decoder.
type joint struct{ design }

func newJoint(d design) learner { return autoencoder{d, joint{d}} }

func (j joint) decode(s net.Scope, z *Node) pixels {
	both := j.decoded(s, "decoder", z, atMean, rawStd) // [2·values, codes]
	mean, raw := op.Halves(both)                       // [values, codes]
	return normalPixels(mean, Square(net.Positive(raw)))
}

// split gives the standard deviation a decoder of its own.
type split struct{ design }

func newSplit(d design) learner { return autoencoder{d, split{d}} }

func (g split) decode(s net.Scope, z *Node) pixels {
	mean := g.mean(s, z)                                // [values, codes]
	std := net.Positive(g.decoded(s, "std", z, rawStd)) // [values, codes]
	return normalPixels(mean, Square(std))
}

// mapVAE adds the log density of each precision under a Gamma prior.
type mapVAE struct{ split }

func newMAP(d design) learner { return autoencoder{d, mapVAE{split{d}}} }

func (m mapVAE) objective(s net.Scope, z *Node, batch *train.Batch) *Node {
	p := m.decode(s, z)
	prior := dist.Gamma{Shape: ConstAs(z, m.PriorOptions.Shape), Rate: ConstAs(z, m.PriorOptions.Rate)}
	likelihood := p.logLikelihood(batch.Rows)         // [codes]
	logPrior := prior.LogProb(Reciprocal(p.variance)) // [values, codes]
	return Add(likelihood, ReduceSum(logPrior, 0))
}
