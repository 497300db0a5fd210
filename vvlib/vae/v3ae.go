package vae

import (
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/train"
)

// pseudoImages is the number of components of the VAMP priors.
const pseudoImages = 100

// v3ae is variational variance: each pixel's precision is latent, with q(λ|z) = Gamma(α, β).
type v3ae struct {
	design
	prior     prior.Prior
	leastRate float64
}

func newV3AE(d design, kind prior.Kind, mixture bool) v3ae {
	v := v3ae{design: d, prior: d.Prior}
	if v.prior == nil {
		v.prior = kind.New(d.PriorOptions)
	}
	if mixture {
		v.leastRate = 1e-3
	}
	return v
}

func (v v3ae) precision(s net.Scope, z *Node) dist.Gamma {
	return dist.Gamma{Shape: v.positive(s, "shape", z, 1.5), Rate: v.positive(s, "rate", z, v.leastRate)}
}

func (v v3ae) decode(s net.Scope, z *Node) pixels {
	return studentPixels(v.function(s, "mean", z), v.precision(s, z))
}

// objective is E log N(x | μ, 1/λ) − KL(q(λ|z) ‖ prior).
func (v v3ae) objective(s net.Scope, z *Node, batch *train.Batch) *Node {
	q := v.precision(s, z)
	fit := ReduceSum(dist.ExpectedLogLikelihood(repeated(batch.Rows, z), v.function(s, "mean", z), q), 0)

	// VAMP's components are drawn too, and draw k of the images meets draw k of them.
	groups := 1
	if _, drawn := v.prior.(prior.VAMP); drawn {
		groups = v.Codes
	}
	group := func(x *Node, k int) *Node {
		size := x.Shape().Dim(1) / groups
		return Slice(x, AxisRange(), AxisRange(k*size, (k+1)*size))
	}
	components, kl := map[*Node]dist.Gamma{}, make([]*Node, groups)
	for k := range kl {
		z := group(z, k)
		draws := func() dist.Rule { return dist.MonteCarlo(batch.Normal(1, v.values, z.Shape().Dim(1))) }
		kl[k] = v.prior.KL(prior.Model{
			Scope: s.In("prior"), Inputs: v.values, Rule: draws, Draws: draws,
			Logits: func(n int) *Node { return v.mlp([]int{10, 10, 10}).Apply(s.In("prior").In("logits"), z, n) },
			Posterior: func(images *Node) dist.Gamma {
				if _, ok := components[images]; !ok {
					codes, _ := v.codes(s, images, groups, batch, v)
					components[images] = v.precision(s, codes)
				}
				return dist.Gamma{Shape: group(components[images].Shape, k), Rate: group(components[images].Rate, k)}
			},
		}, dist.Gamma{Shape: group(q.Shape, k), Rate: group(q.Rate, k)})
	}
	return Sub(fit, Concatenate(kl, 0))
}

// startingImages are where pseudo-images start: at least n random training
// images, as many of each class as of any other.
func startingImages(run Run, n int) *mat.Dense {
	order := random.Stream(run.Seed, "pseudo-images").Perm(run.Train.Len())
	classes := len(run.Train.PerClass(1, order))
	return run.Train.Subset(run.Train.PerClass((max(n, pseudoImages)+classes-1)/classes, order)).Matrix()
}
