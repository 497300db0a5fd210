package vae

import (
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/net"
)

// noise is where a graph gets its draws: a train.Batch, or else givenNoise.
type noise interface {
	Normal(dims ...int) *Node
	Exponential(dims ...int) *Node
}

// givenNoise asks for draws as if they were fixed weights. So every check of a
// run sees the same ones, and a prediction can bring its own.
type givenNoise struct {
	scope net.Scope
	taken int
}

const noisePrefix = "noise/"

func isNoise(name string) bool { return strings.HasPrefix(name, noisePrefix) }

func (g *givenNoise) take(init net.Init, dims []int) *Node {
	g.taken++
	return g.scope.Fixed(fmt.Sprint(noisePrefix, g.taken), init, dims...)
}

func (g *givenNoise) Normal(dims ...int) *Node { return g.take(net.StandardNormal, dims) }

func (g *givenNoise) Exponential(dims ...int) *Node {
	return g.take(func(rng *rand.Rand, _ *mat.Dense, into net.Array) {
		for i := range into.Values {
			into.Values[i] = float32(rng.ExpFloat64())
		}
	}, dims)
}
