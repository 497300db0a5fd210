package vae

import (
	"slices"

	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/net"
)

// code is the paper's q(z|x), a Normal of shape [latent, images].
type code struct{ mean, std *Node }

func (d design) encode(s net.Scope, x *Node) code {
	encoder := d.mlp(d.Hidden)
	if d.FromMoments {
		encoder.OutputBias = narrowCodes
	}
	both := encoder.Apply(s.In("encoder"), d.centred(s, x), 2*d.Latent) // [2·latent, images]
	mean, raw := op.Halves(both)
	return code{mean, net.Positive(raw)}
}

// draw gives n codes for each image, [latent, n·images].
func (c code) draw(n int, from net.Noise) *Node {
	mean, std := op.Tile(c.mean, n), op.Tile(c.std, n)
	noise := from.Normal(mean.Shape().Dimensions...)
	return Add(mean, Mul(std, noise))
}

// kl is KL(q ‖ N(0, I)) = Σ ½(m² + σ² − 1) − log σ, [images].
func (c code) kl() *Node {
	secondMoment := Add(Square(c.mean), Square(c.std))
	each := Sub(MulScalar(MinusOne(secondMoment), 0.5), Log(c.std)) // [latent, images]
	return ReduceSum(each, 0)
}

// bound maps the objective of each code, [n·images], to each image's bound, [images].
type bound func(objective *Node) *Node

// codes draws n for each image, from the paper's posterior or the family that replaces it.
func (d design) codes(s net.Scope, x *Node, n int, from net.Noise, of decoder) (*Node, bound) {
	if d.family != nil {
		return d.familyCodes(s, x, n, from, of)
	}
	q := d.encode(s, x)
	return q.draw(n, from), func(objective *Node) *Node {
		return Sub(meanOverDraws(objective, x.Shape().Dim(1)), q.kl())
	}
}

// familyCodes lets the family read the encoder's last hidden layer.
func (d design) familyCodes(s net.Scope, x *Node, n int, from net.Noise, of decoder) (*Node, bound) {
	images, last := x.Shape().Dim(1), len(d.Hidden)-1
	features := d.mlp(d.Hidden[:last]).Apply(s.In("encoder"), d.centred(s, x), d.Hidden[last]) // [units, images]
	drawn := d.family.Draw(infer.Site{
		Scope: s.In("posterior"), Noise: from, Dims: d.Latent, Draws: n, Items: images,
		Features: net.ELU.Apply(features),
		LogJoint: func(z *Node) *Node {
			return Add(of.decode(s.Unfused(), z).logLikelihood(x), infer.StandardLogProb(z))
		},
	})
	return drawn.Z, func(objective *Node) *Node {
		logRatio := Sub(infer.StandardLogProb(drawn.Z), drawn.LogQ)                    // log p(z) − log q(z), [n·images]
		each := variational.Bound(Add(objective, logRatio), drawn.LogChoice, n*images) // [n·images]
		return meanOverDraws(each, images)
	}
}

// posterior is a family that may replace the paper's q(z|x).
type posterior struct {
	name   string
	family infer.Family
}

// posteriors start narrow. Pixels are so sharp that a code's std ends near 0.1, and steps must be small beside that.
func posteriors(latent int) []posterior {
	return []posterior{
		{"mixture", infer.Mixture{Components: 4}},
		{"flow", infer.Flow{}},
		{"hvi", infer.Hamiltonian{MeanField: infer.MeanField{Std: 0.05}, Steps: 2}},
		{"vgp", infer.VGP{Points: 100, Inputs: min(latent, 10), Spread: 0.1, Std: 0.1}},
	}
}

func posteriorNames() []string {
	return xslices.Map(posteriors(1), func(p posterior) string { return p.name })
}

// posteriorFamily takes one of posteriorNames.
func posteriorFamily(name string, latent int) infer.Family {
	return posteriors(latent)[slices.Index(posteriorNames(), name)].family
}
