package vae

import (
	"context"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// decoder is what tells sixteen of the methods apart.
type decoder interface {
	decode(s net.Scope, z *Node) pixels
}

// regularised is a decoder that trains on something other than its log likelihood.
type regularised interface {
	// objective has one value for each of the codes z of the batch's images.
	objective(s net.Scope, z *Node, batch *train.Batch) *Node
}

// autoencoder maximises the mean objective of an image's codes, less KL(q(z|x) ‖ N(0, I)).
type autoencoder struct {
	design
	decoder decoder
}

// code is q(z|x), a Normal of shape [latent, images].
type code struct{ mean, std *Node }

func (d design) encode(s net.Scope, x *Node) code {
	mean, raw := op.Halves(d.mlp(d.Hidden).Apply(s.In("encoder"), x, 2*d.Latent))
	return code{mean, net.Positive(raw)}
}

// draw gives n codes for each image.
func (c code) draw(n int, from noise) *Node {
	return Add(op.Tile(c.mean, n), Mul(op.Tile(c.std, n), from.Normal(c.mean.Shape().Dim(0), n*c.mean.Shape().Dim(1))))
}

// kl is ½ Σ (m² + σ² − 1) − log σ.
func (c code) kl() *Node {
	return ReduceSum(Sub(MulScalar(MinusOne(Add(Square(c.mean), Square(c.std))), 0.5), Log(c.std)), 0)
}

func (a autoencoder) reconstruct(s net.Scope, x *Node, n int, from noise) pixels {
	return a.decoder.decode(s, a.encode(s, x).draw(n, from))
}

func (a autoencoder) generate(s net.Scope, z *Node, _ noise) pixels { return a.decoder.decode(s, z) }

func (a autoencoder) loss(s net.Scope, batch *train.Batch) *Node {
	q := a.encode(s, batch.Rows)
	z := q.draw(a.Codes, batch)
	var objective *Node
	if r, ok := a.decoder.(regularised); ok {
		objective = r.objective(s, z, batch)
	} else {
		objective = a.decoder.decode(s, z).logLikelihood(batch.Rows)
	}
	return Sub(q.kl(), meanOverDraws(objective, a.Batch))
}

func (a autoencoder) phases() []phase {
	return []phase{{a.scored(a.problem(a.loss), a), func(_ context.Context, _ compute.Backend, run Run, job *train.Job) error {
		job.Inputs = startingImages(run, a.PriorOptions.Components)
		batches := a.shuffled(run, job.Train)
		job.Steps, job.Fill = a.Steps, func(t int, step *train.Step) {
			batches(step)
			step.Rates[0], step.Check = a.rate(t, a.Steps), a.checksAfter(t)
		}
		return nil
	}}}
}
