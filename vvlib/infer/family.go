// Package infer approximates a posterior from its log joint density alone, and judges the result.
//
// Write a [Model] with named parameters and call [FitModel], or write the density as a GoMLX graph and call [Fit].
// With no options, a fit passes its own check or is an error. A [Family] may be chosen in its place, from
// mean-field to the variational Gaussian process of Tran, Ranganath and Blei (2016).
//
// Draws are the last axis: z is [dims, draws].
package infer

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/net"
)

// LogDensity maps z [dims, draws] to [draws]. It need not be normalised.
type LogDensity func(z *Node) *Node

// checked is f, with a plain message if it returns the wrong shape.
func (f LogDensity) checked(z *Node) *Node {
	value := f(z)
	if value == nil {
		exceptions.Panicf("the log density returned nil")
	}
	draws := z.Shape().Dim(1)
	if value.Rank() != 1 || value.Shape().Dim(0) != draws {
		exceptions.Panicf("the log density has the wrong shape: for z of shape %v it must return [%d], not %v",
			z.Shape().Dimensions, draws, value.Shape().Dimensions)
	}
	return value
}

// StandardLogProb is log N(z | 0, I) for each column.
func StandardLogProb(z *Node) *Node { return variational.StandardLogProb(z) }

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
	Scope net.Scope // Holds the family's weights.
	Noise net.Noise // Gives its random numbers.
	Dims  int       // The size of the variable.
	Draws int       // How many draws each item gets.
	Items int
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
	common := s.Scope.Weight(name, init, n, 1)
	if s.Features == nil {
		return BroadcastToDims(common, n, s.columns())
	}
	own := net.MLP{ZeroOutput: true}.Apply(s.Scope.In(name), s.Features, n) // [n, items]
	return op.Tile(Add(common, own), s.Draws)
}

// Normal returns standard Normal noise [n, columns].
func (s Site) Normal(n int) *Node { return s.Noise.Normal(n, s.columns()) }

// auxiliaryModel is r: a Normal over n values, given z and the item. It starts as N(0, I).
// Where hidden is nil, its network has two layers of 32.
func (s Site) auxiliaryModel(hidden []int, z *Node, n int) variational.Gaussian {
	if hidden == nil {
		hidden = []int{32, 32}
	}
	if s.Features != nil {
		z = Concatenate([]*Node{z, op.Tile(s.Features, s.Draws)}, 0)
	}
	network := net.MLP{Hidden: hidden, Activation: net.Hyperbolic, ZeroOutput: true}
	mean, logStd := op.Halves(network.Apply(s.Scope.In("r"), z, 2*n))
	return variational.Gaussian{Mean: mean, LogStd: logStd}
}
