// Package net declares weights and builds networks from them.
//
// Weights are plain graph nodes rather than GoMLX variables, so that training
// can carry them through a compiled loop and many models can share one graph.
// Rows are the last axis: a network maps [inputs, rows] to [outputs, rows].
package net

import (
	"path"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
)

// Spec describes one named tensor of weights.
type Spec struct {
	Name  string
	Dims  []int
	Init  Init
	Fixed bool // Set once by Init and never trained.
}

// Size is the number of values.
func (s Spec) Size() int { return size(s.Dims) }

// Scope hands out weights by name while a graph is built. Asking twice for one
// name gives the same weights.
type Scope struct {
	prefix          string
	lookup          func(Spec) *Node
	frozen, unfused bool
	// running receives the new values of running statistics. It is nil outside training.
	running map[string]*Node
}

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

// Weight returns trained weights.
func (s Scope) Weight(name string, init Init, dims ...int) *Node {
	return s.get(Spec{Name: name, Dims: dims, Init: init, Fixed: s.frozen})
}

// Fixed returns weights that keep their initial values.
func (s Scope) Fixed(name string, init Init, dims ...int) *Node {
	return s.get(Spec{Name: name, Dims: dims, Init: init, Fixed: true})
}

func (s Scope) get(spec Spec) *Node {
	spec.Name = path.Join(s.prefix, spec.Name)
	node := s.lookup(spec)
	if node == nil {
		exceptions.Panicf("the model has no weights named %q", spec.Name)
	}
	if !slices.Equal(node.Shape().Dimensions, spec.Dims) {
		exceptions.Panicf("weights %q have shape %v, not %v", spec.Name, node.Shape().Dimensions, spec.Dims)
	}
	return node
}

// Bind returns a scope that serves the given nodes.
func Bind(specs []Spec, nodes []*Node) Scope {
	return Scope{lookup: func(want Spec) *Node {
		if i := slices.IndexFunc(specs, func(s Spec) bool { return s.Name == want.Name }); i >= 0 {
			return nodes[i]
		}
		return nil
	}}
}

// Declare runs build on a graph that it then discards, and returns the weights
// that build asked for.
func Declare(backend compute.Backend, build func(g *Graph, s Scope)) ([]Spec, error) {
	var specs []Spec
	err := exceptions.TryCatch[error](func() {
		g := NewGraph(backend, "declare")
		defer g.Finalize()
		nodes := map[string]*Node{}
		build(g, Scope{lookup: func(spec Spec) *Node {
			if nodes[spec.Name] == nil {
				nodes[spec.Name] = Parameter(g, spec.Name, shapes.Make(dtypes.Float32, spec.Dims...))
				specs = append(specs, spec)
			}
			return nodes[spec.Name]
		}})
	})
	return specs, err
}
