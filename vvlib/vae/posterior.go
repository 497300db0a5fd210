package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// code is the paper's q(z|x), a Normal of shape [latent, images].
type code struct{ mean, std *Node }

func (d design) encode(s net.Scope, x *Node) code {
	mean, raw := op.Halves(d.mlp(d.Hidden).Apply(s.In("encoder"), x, 2*d.Latent))
	return code{mean, net.Positive(raw)}
}

// draw gives n codes for each image.
func (c code) draw(n int, from net.Noise) *Node {
	return Add(op.Tile(c.mean, n), Mul(op.Tile(c.std, n), from.Normal(c.mean.Shape().Dim(0), n*c.mean.Shape().Dim(1))))
}

// kl is ½ Σ (m² + σ² − 1) − log σ.
func (c code) kl() *Node {
	return ReduceSum(Sub(MulScalar(MinusOne(Add(Square(c.mean), Square(c.std))), 0.5), Log(c.std)), 0)
}

// codes draws n for each image, from the paper's posterior or the family that replaces it.
// bound maps the objective of each code to each image's bound.
func (d design) codes(s net.Scope, x *Node, n int, from net.Noise, of decoder) (z *Node, bound func(objective *Node) *Node) {
	images := x.Shape().Dim(1)
	if d.family == nil {
		q := d.encode(s, x)
		return q.draw(n, from), func(objective *Node) *Node { return Sub(meanOverDraws(objective, images), q.kl()) }
	}
	last := len(d.Hidden) - 1
	drawn := d.family.Draw(infer.Site{
		Scope: s.In("posterior"), Noise: from, Dims: d.Latent, Draws: n, Items: images,
		Features: net.ELU.Apply(d.mlp(d.Hidden[:last]).Apply(s.In("encoder"), x, d.Hidden[last])),
		LogJoint: func(z *Node) *Node { return Add(of.decode(s.Unfused(), z).logLikelihood(x), infer.StandardLogProb(z)) },
	})
	return drawn.Z, func(objective *Node) *Node {
		return meanOverDraws(infer.Bound(Add(objective, Sub(infer.StandardLogProb(drawn.Z), drawn.LogQ)), drawn.LogChoice, n*images), images)
	}
}

// Posteriors lists the families that may replace the paper's q(z|x).
func Posteriors() []string { return []string{"mixture", "flow", "hvi", "vgp"} }

// Pixels are so sharp that a code's std ends near 0.1, and steps must be small beside that.
func (s Settings) family() infer.Family {
	return map[string]infer.Family{
		"mixture": infer.Mixture{Components: 4},
		"flow":    infer.Flow{},
		"hvi":     infer.Hamiltonian{MeanField: infer.MeanField{Std: 0.05}, Steps: 2},
		"vgp":     infer.VGP{Points: 100, Inputs: min(s.Latent, 10), Spread: 0.1, Std: 0.1},
	}[s.Posterior]
}
