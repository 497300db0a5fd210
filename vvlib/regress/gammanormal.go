package regress

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/train"
)

// gammaNormal is variational variance. It has the Student's networks and
// predictions, but treats the precision as latent and maximises the ELBO.
type gammaNormal struct {
	student
	prior prior.Prior
}

func newGammaNormal(d design, kind prior.Kind) gammaNormal {
	if d.Prior != nil {
		return gammaNormal{student{d}, d.Prior}
	}
	return gammaNormal{student{d}, kind.New(d.PriorOptions)}
}

func (g gammaNormal) phases() []phase { return g.epochs(g, g.loss) }

// loss is KL(q ‖ prior) − E log N(y | μ, 1/λ).
func (g gammaNormal) loss(s net.Scope, x, y *Node, batch *train.Batch) *Node {
	posterior := func(x *Node) dist.Gamma {
		q, _ := g.precision(s, x)
		return q
	}
	q := posterior(x) // [targets, rows]
	draws := func() dist.Rule { return dist.MonteCarlo(batch.Normal(g.Draws, g.Targets, x.Shape().Dim(1))) }
	kl := g.prior.KL(prior.Model{
		Scope:     s.In("prior"),
		Inputs:    g.Inputs,
		Posterior: posterior,
		Logits:    func(k int) *Node { return g.network().Apply(s.In("prior").In("logits"), x, k) },
		Draws:     draws,
		Rule: func() dist.Rule {
			if !q.HasQuadrature() || g.AlwaysDraw {
				return draws()
			}
			return dist.Quadrature(q)
		},
	}, q)
	fit := dist.ExpectedLogLikelihood(y, g.function(s, "mean", x), q) // [targets, rows]
	return Sub(kl, ReduceSum(fit, 0))                                 // [rows]
}
