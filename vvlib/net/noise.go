package net

import (
	"fmt"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"
)

// Noise is where a graph gets its draws: a train.Batch, or else a scope's Noise.
type Noise interface {
	Normal(dims ...int) *Node
	Exponential(dims ...int) *Node
}

// givenNoise asks for draws as if they were fixed weights. So every check of a
// run sees the same ones, and a prediction can bring its own.
type givenNoise struct {
	scope Scope
	taken int
}

// Noise returns the draws of a graph that is not a training step. Call it once for each graph.
func (s Scope) Noise() Noise { return &givenNoise{scope: s} }

func (g *givenNoise) take(sample func(*rand.Rand) float64, dims []int) *Node {
	init := func(rng *rand.Rand, _ *mat.Dense, into Array) {
		for i := range into.Values {
			into.Values[i] = float32(sample(rng))
		}
	}
	g.taken++
	return g.scope.Fixed(fmt.Sprint("noise/", g.taken), init, dims...)
}

func (g *givenNoise) Normal(dims ...int) *Node { return g.take((*rand.Rand).NormFloat64, dims) }

func (g *givenNoise) Exponential(dims ...int) *Node { return g.take((*rand.Rand).ExpFloat64, dims) }
