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

// Scope hands out weights by name while a graph is built. Asking twice for one
// name gives the same weights.
type Scope struct {
	prefix string
	lookup func(Spec) *Node
}

// In returns the scope of a part, whose weights are named "part/…".
func (s Scope) In(part string) Scope {
	return Scope{prefix: path.Join(s.prefix, part), lookup: s.lookup}
}

// Weight returns trained weights.
func (s Scope) Weight(name string, init Init, dims ...int) *Node {
	return s.get(Spec{Name: name, Dims: dims, Init: init})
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
