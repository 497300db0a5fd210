package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// detlefsen is the VAE of Detlefsen, Jørgensen and Hauberg (2019). It draws one
// code and then several inverse-Gamma variances, which it blends toward 10 away
// from the training codes. detlefsen_phases.go has its training.
type detlefsen struct{ design }

const detlefsenCentres = 50

// encode reads the encoder's second half as a variance, of at least 0.01.
func (d detlefsen) encode(s net.Scope, x *Node) code {
	q := d.design.encode(s, x)
	return code{q.mean, Sqrt(AddScalar(q.std, 0.01))}
}

func (d detlefsen) reconstruct(s net.Scope, x *Node, n int, from net.Noise) pixels {
	return d.decode(s, d.drawCode(s, x, from), n, from)
}

func (d detlefsen) drawCode(s net.Scope, x *Node, from net.Noise) *Node {
	return d.encode(s.Frozen(), x).draw(1, from)
}

func (d detlefsen) generate(s net.Scope, z *Node, from net.Noise) pixels {
	return d.decode(s, z, 1, from)
}

func (d detlefsen) decode(s net.Scope, z *Node, draws int, from net.Noise) pixels {
	const tiny = 1e-6
	precision := dist.Gamma{Shape: op.Tile(d.positive(s, "shape", z, tiny), draws), Rate: op.Tile(d.positive(s, "rate", z, tiny), draws)}
	dims := []int{1, d.values, draws * z.Shape().Dim(1)}
	logPrecision := precision.LogDraw(dist.ScoresOf(from.Normal(dims...)), from.Exponential(dims...))
	gate := dist.Gate{
		Centres: s.Fixed("centres", net.KMeansCentres(3), detlefsenCentres, d.Latent),
		Width:   ConstAs(z, [][]float64{{0.3}}), Far: ConstAs(z, [][]float64{{10}}),
	}
	variances := gate.Blend(op.Tile(z, draws), Reciprocal(AddScalar(Exp(logPrecision), tiny)))
	return normalPixels(op.Tile(d.function(s.Frozen(), "mean", z), draws), op.At(variances, 0))
}

// meanLoss has unit pixel variance and a one-draw KL, whose weight is the batch's extra.
func (d detlefsen) meanLoss(s net.Scope, batch *train.Batch) *Node {
	q := d.encode(s, batch.Rows)
	z := q.draw(1, batch)
	one := ConstAs(z, 1)
	kl := Sub(dist.Normal{Mean: q.mean, Precision: Reciprocal(Square(q.std))}.LogProb(z), dist.Normal{Mean: ZerosLike(one), Precision: one}.LogProb(z))
	return Sub(Mul(ReduceSum(kl, 0), op.At(batch.Extras, 0)), normalPixels(d.function(s, "mean", z), one).logLikelihood(batch.Rows))
}

func (d detlefsen) varianceLoss(s net.Scope, batch *train.Batch) *Node {
	return Neg(d.reconstruct(s, batch.Rows, d.Codes, batch).logDensity(batch.Rows))
}
