// Package net declares weights and builds networks from them.
//
// Weights are plain graph nodes rather than GoMLX variables, so that training
// can carry them through a compiled loop and many models can share one graph.
// Rows are the last axis: a network maps [inputs, rows] to [outputs, rows].
package net

import (
	"path"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
)

// Scope hands out weights by name while a graph is built. Asking twice for one
// name gives the same weights.
type Scope struct {
	prefix          string
	lookup          lookup
	frozen, unfused bool
	// running receives the new values of running statistics. It is nil outside training.
	running   map[string]*Node
	whitening Whitening
}

// lookup finds weights by their full name, and gives nil if the model has none of that name.
type lookup = func(name string, init Init, dims []int, fixed bool) *Node

// Serving returns a scope whose weights come from find. It is for whatever runs a graph; models have no use for it.
func (Scope) Serving(find lookup) Scope { return Scope{lookup: find} }

// In returns the scope of a part, whose weights are named "part/…".
func (s Scope) In(part string) Scope {
	s.prefix = path.Join(s.prefix, part)
	return s
}

// Frozen returns the scope with all of its weights fixed, for parts that an
// earlier phase has trained.
func (s Scope) Frozen() Scope {
	s.frozen = true
	return s
}

// Unfused returns the scope for a graph that is differentiated twice. Its dense
// layers are plain products, with no gradients of their own.
func (s Scope) Unfused() Scope {
	s.unfused = true
	return s
}

// Training returns the scope of a training step. Weights that follow the batches
// rather than a gradient leave their next values in running, by name.
func (s Scope) Training(running map[string]*Node) Scope {
	s.running = running
	return s
}

// Whitening is shown the inputs [n, rows] of a dense layer in training, by the name of its weights. It returns
// a symmetric matrix [n+1, n+1] that multiplies their gradient from the right, or nil to leave that as it is.
type Whitening func(layer string, inputs *Node) *Node

// Whitened returns the scope of a training step whose dense layers consult by. Like Serving, it is not for models.
func (s Scope) Whitened(by Whitening) Scope {
	s.whitening = by
	return s
}

// Weight returns trained weights.
func (s Scope) Weight(name string, init Init, dims ...int) *Node {
	return s.get(name, init, dims, s.frozen)
}

// Fixed returns weights that keep their initial values.
func (s Scope) Fixed(name string, init Init, dims ...int) *Node {
	return s.get(name, init, dims, true)
}

func (s Scope) get(name string, init Init, dims []int, fixed bool) *Node {
	name = path.Join(s.prefix, name)
	node := s.lookup(name, init, dims, fixed)
	if node == nil {
		exceptions.Panicf("the model has no weights named %q", name)
	}
	if !slices.Equal(node.Shape().Dimensions, dims) {
		exceptions.Panicf("weights %q have shape %v, not %v", name, node.Shape().Dimensions, dims)
	}
	return node
}
