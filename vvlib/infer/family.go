// Package infer approximates a posterior from its log joint density alone.
//
// Write the density as a GoMLX graph, pick a [Family] and call [Fit]. The
// families run from mean-field to the variational Gaussian process of Tran,
// Ranganath and Blei (2016). Draws are the last axis: z is [dims, draws].
package infer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// LogDensity maps z [dims, draws] to [draws]. It need not be normalised.
type LogDensity func(z *Node) *Node

// Family is a kind of approximate posterior.
type Family interface {
	Draw(site Site) Draw
}

// Draw is reparameterised draws from a family.
type Draw struct {
	Z *Node // [dims, columns]
	// LogQ [columns] makes p(x, Z)/exp(LogQ) an unbiased estimate of p(x). It is
	// log q(Z), or with auxiliary variables their joint log q less their log r.
	LogQ *Node
	// LogChoice [columns] is the log probability of any discrete choice behind Z; it may be nil.
	LogChoice *Node
	// Auxiliary [columns] is what r gains over the prior of the auxiliary variables; it may be nil.
	Auxiliary *Node
}

// Site is a latent variable of several items, such as images, as a family sees it.
// Draw k of all the items comes before draw k+1, in Draws·Items columns.
type Site struct {
	Scope              net.Scope
	Noise              net.Noise
	Dims, Draws, Items int
	// Features [n, Items] amortise the family. They are nil where all items share one posterior.
	Features *Node
	// LogJoint is log p(x, z) for every column. Only Hamiltonian needs it.
	LogJoint LogDensity
	// Shared, if not nil, lets sites of one Scope in one graph share work that no item changes.
	Shared map[string]*Node
}

func (s Site) columns() int { return s.Draws * s.Items }

// Local returns n parameters for each column: weights, plus a linear function of the features if there are any.
func (s Site) Local(name string, n int, init net.Init) *Node {
	offsets := s.Scope.Weight(name, init, n, 1)
	if s.Features == nil {
		return BroadcastToDims(offsets, n, s.columns())
	}
	return op.Tile(Add(offsets, net.MLP{ZeroOutput: true}.Apply(s.Scope.In(name), s.Features, n)), s.Draws)
}

// Normal returns standard Normal noise [n, columns].
func (s Site) Normal(n int) *Node { return s.Noise.Normal(n, s.columns()) }

// conditional is a Normal over n values given z and the item. It starts as N(0, I).
func (s Site) conditional(name string, hidden []int, z *Node, n int) Gaussian {
	if s.Features != nil {
		z = Concatenate([]*Node{z, op.Tile(s.Features, s.Draws)}, 0)
	}
	mean, logStd := op.Halves(net.MLP{Hidden: hidden, Activation: net.Hyperbolic, ZeroOutput: true}.Apply(s.Scope.In(name), z, 2*n))
	return Gaussian{mean, logStd}
}

// Gaussian is a Normal with independent coordinates, [n, columns].
type Gaussian struct{ Mean, LogStd *Node }

// LogProb is the joint log density of each column.
func (d Gaussian) LogProb(z *Node) *Node {
	return Sub(StandardLogProb(Mul(Sub(z, d.Mean), Exp(Neg(d.LogStd)))), ReduceSum(d.LogStd, 0))
}

// draw moves standard noise to d.
func (d Gaussian) draw(noise *Node) Draw {
	return Draw{Z: Add(d.Mean, Mul(Exp(d.LogStd), noise)), LogQ: Sub(StandardLogProb(noise), ReduceSum(d.LogStd, 0))}
}

// StandardLogProb is log N(z | 0, I) for each column.
func StandardLogProb(z *Node) *Node {
	return MulScalar(AddScalar(ReduceSum(Square(z), 0), float64(z.Shape().Dim(0))*math.Log(2*math.Pi)), -0.5)
}

// Bound is each item's importance-weighted bound, [items], from log weights
// [draws·items]. With one draw it is the ELBO. logChoice may be nil.
func Bound(logWeights, logChoice *Node, items int) *Node {
	bound := op.LogMeanExp(Reshape(logWeights, -1, items))
	if logChoice == nil || items == 1 {
		return bound
	}
	// A discrete choice has no path for a gradient, and takes the score function's.
	// The other items are its baseline. The term's value is 0.
	advantage := StopGradient(MulScalar(Sub(bound, ReduceAllMean(bound)), float64(items)/float64(items-1)))
	choices := ReduceSum(Reshape(logChoice, -1, items), 0)
	return Add(bound, Mul(advantage, Sub(choices, StopGradient(choices))))
}

func (f LogDensity) checked(z *Node) *Node {
	value := f(z)
	if value == nil {
		exceptions.Panicf("the log density returned nil")
	}
	if want := z.Shape().Dim(1); value.Rank() != 1 || value.Shape().Dim(0) != want {
		exceptions.Panicf("the log density has the wrong shape: for z of shape %v it must return [%d], not %v", z.Shape().Dimensions, want, value.Shape().Dimensions)
	}
	return value
}
