package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/gate"
	"github.com/vv/vv/vvlib/internal/initial"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// detlefsen is the VAE of Detlefsen, Jørgensen and Hauberg (2019). It draws one
// code and then several inverse-Gamma variances, which it blends toward 10 away
// from the training codes. detlefsen_phases.go has its training.
type detlefsen struct{ design }

func newDetlefsen(d design) learner { return detlefsen{d} }

// The constants of the authors' code, which starts k-means ten times.
const (
	leastCodeVariance = 0.01
	leastGamma        = 1e-6 // Added to the Gamma's shape, its rate and its draws.
	gateCentres       = 50
	gateWidth         = 0.3
	farVariance       = 10.0
	kMeansStarts      = 3
)

// encode reads the encoder's second half as a variance.
func (d detlefsen) encode(s net.Scope, x *Node) code {
	q := d.design.encode(s, x)
	return code{q.mean, Sqrt(AddScalar(q.std, leastCodeVariance))}
}

func (d detlefsen) reconstruct(s net.Scope, x *Node, n int, from net.Noise) pixels {
	return d.decode(s, d.drawCode(s, x, from), n, from)
}

func (d detlefsen) drawCode(s net.Scope, x *Node, from net.Noise) *Node {
	return d.encode(s.Frozen(), x).draw(1, from)
}

func (d detlefsen) meanCode(s net.Scope, x *Node, _ net.Noise) *Node {
	return d.encode(s.Frozen(), x).mean
}

func (d detlefsen) generate(s net.Scope, z *Node, from net.Noise) pixels {
	return d.decode(s, z, 1, from)
}

// decode draws that many variances for each code.
func (d detlefsen) decode(s net.Scope, z *Node, draws int, from net.Noise) pixels {
	precision := dist.Gamma{ // [values, columns]
		Shape: op.Tile(d.positive(s, "shape", z, leastGamma, at(startingShape)), draws),
		Rate:  op.Tile(d.positive(s, "rate", z, leastGamma, atGammaRate), draws),
	}
	columns := draws * z.Shape().Dim(1)
	scores := dist.ScoresOf(from.Normal(1, d.values, columns))
	logPrecision := precision.LogDraw(scores, from.Exponential(1, d.values, columns)) // [1, values, columns]
	extrapolation := gate.Gate{
		Centres: s.Fixed("centres", initial.KMeansCentres(kMeansStarts), gateCentres, d.Latent),
		Width:   ConstAs(z, [][]float64{{gateWidth}}),
		Far:     ConstAs(z, [][]float64{{farVariance}}),
	}
	near := Reciprocal(AddScalar(Exp(logPrecision), leastGamma))
	variance := op.At(extrapolation.Blend(op.Tile(z, draws), near), 0) // [values, columns]
	mean := op.Tile(d.mean(s.Frozen(), z), draws)                      // [values, columns]
	return normalPixels(mean, variance)
}

// meanLoss has unit pixel variance and a one-draw KL, whose weight is the batch's extra.
func (d detlefsen) meanLoss(s net.Scope, batch *train.Batch) *Node {
	q := d.encode(s, batch.Rows)
	z := q.draw(1, batch) // [latent, images]
	one := ConstAs(z, 1)
	logQ := dist.Normal{Mean: q.mean, Precision: Reciprocal(Square(q.std))}.LogProb(z)
	logPrior := dist.Normal{Mean: ZerosLike(one), Precision: one}.LogProb(z)
	kl := ReduceSum(Sub(logQ, logPrior), 0) // [images]
	weighted := Mul(kl, op.At(batch.Extras, 0))
	likelihood := normalPixels(d.mean(s, z), one).logLikelihood(batch.Rows) // [images]
	return Sub(weighted, likelihood)
}

func (d detlefsen) varianceLoss(s net.Scope, batch *train.Batch) *Node {
	mixture := d.reconstruct(s, batch.Rows, d.Codes, batch)
	return Neg(mixture.logDensity(batch.Rows))
}
