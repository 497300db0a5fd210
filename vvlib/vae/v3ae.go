package vae

import (
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/train"
)

// leastShape is the authors' floor on α, which keeps the predictive variance β/(α−1) under 2β.
const leastShape = 1.5

// mixingLayers are those of the authors' network from a code to a mixture's weights.
var mixingLayers = []int{10, 10, 10}

// v3ae is variational variance: each pixel's precision is latent, with q(λ|z) = Gamma(α, β).
type v3ae struct {
	design
	prior prior.Prior
}

func newV3AE(d design) learner {
	v := v3ae{design: d, prior: d.Prior}
	if v.prior == nil {
		kinds := prior.Kinds()
		own := slices.IndexFunc(kinds, func(k prior.Kind) bool { return k.Name == d.method.prior.kind })
		v.prior = kinds[own].New(d.PriorOptions)
	}
	return autoencoder{d, v}
}

// precision is q(λ|z), [values, codes].
func (v v3ae) precision(s net.Scope, z *Node) dist.Gamma {
	return dist.Gamma{
		Shape: v.positive(s, "shape", z, leastShape, at(startingShape)),
		Rate:  v.positive(s, "rate", z, v.method.prior.leastRate, atGammaRate),
	}
}

func (v v3ae) decode(s net.Scope, z *Node) pixels {
	mean := v.mean(s, z)
	return studentPixels(mean, v.precision(s, z))
}

// objective is E log N(x | μ, 1/λ) − KL(q(λ|z) ‖ prior).
func (v v3ae) objective(s net.Scope, z *Node, batch *train.Batch) *Node {
	q := v.precision(s, z)
	x := repeated(batch.Rows, z)                                // [values, codes]
	mean := v.mean(s, z)                                        // [values, codes]
	fit := ReduceSum(dist.ExpectedLogLikelihood(x, mean, q), 0) // [codes]
	return Sub(fit, v.divergence(s, z, q, batch))
}

// divergence is KL(q ‖ prior) for each code. Where the prior's components are
// drawn too, draw k of the images meets draw k of them.
func (v v3ae) divergence(s net.Scope, z *Node, q dist.Gamma, batch *train.Batch) *Node {
	groups := 1
	if v.method.prior.drawn {
		groups = v.Codes
	}
	// All groups' components come from one pass through the networks.
	components := map[*Node]dist.Gamma{}
	componentsAt := func(images *Node) dist.Gamma {
		if _, known := components[images]; !known {
			codes, _ := v.codes(s, images, groups, batch, v) // [latent, groups·K]
			components[images] = v.precision(s, codes)
		}
		return components[images]
	}

	own := s.In("prior")
	divergences := make([]*Node, groups)
	for k := range groups {
		group := columnGroup{k, groups}
		codes := group.of(z) // [latent, codes/groups]
		draws := func() dist.Rule { return dist.MonteCarlo(batch.Normal(1, v.values, codes.Shape().Dim(1))) }
		model := prior.Model{
			Scope: own, Inputs: v.values, Rule: draws, Draws: draws,
			Logits:    func(n int) *Node { return v.mlp(mixingLayers).Apply(own.In("logits"), codes, n) },
			Posterior: func(images *Node) dist.Gamma { return group.ofGamma(componentsAt(images)) },
		}
		divergences[k] = v.prior.KL(model, group.ofGamma(q))
	}
	return Concatenate(divergences, 0)
}

// columnGroup is one of several equal runs of columns.
type columnGroup struct{ index, count int }

func (g columnGroup) of(x *Node) *Node {
	size := x.Shape().Dim(1) / g.count
	return Slice(x, AxisRange(), AxisRange(g.index*size, (g.index+1)*size))
}

func (g columnGroup) ofGamma(q dist.Gamma) dist.Gamma {
	return dist.Gamma{Shape: g.of(q.Shape), Rate: g.of(q.Rate)}
}
