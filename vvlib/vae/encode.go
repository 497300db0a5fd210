package vae

import (
	"context"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/net"
)

// Encode gives each image's code, the mean of q(z|x), as [images, latent]. Alike images have nearby codes.
// Where a richer posterior has no mean in closed form, it is the mean of PredictiveCodes draws.
func (m *Model) Encode(ctx context.Context, set images.Set) (*mat.Dense, error) {
	set, err := m.accept(set)
	if err != nil {
		return nil, err
	}
	if set.Len() == 0 {
		return &mat.Dense{}, nil
	}
	graph, err := m.encoder()
	if err != nil {
		return nil, err
	}
	return codesOf(ctx, graph, set, m.streamsOf(set))
}

// encoding is the graph of a function from images to codes.
func encoding(code func(s net.Scope, x *Node, from net.Noise) *Node) batched.Func {
	return func(s net.Scope, x *Node, from net.Noise) []*Node { return []*Node{code(s, x, from)} }
}

// codesOf runs an encoding, and returns [images, latent]. stream may be nil if the codes draw no noise.
func codesOf(
	ctx context.Context, graph *batched.Graph, set images.Set, stream func(int) *rand.Rand,
) (*mat.Dense, error) {
	var codes []float64
	err := graph.Each(ctx, set.Pixels, stream, func(_ int, outputs [][]float32, _ *rand.Rand) {
		for _, value := range outputs[0] {
			codes = append(codes, float64(value))
		}
	})
	if err != nil {
		return nil, err
	}
	return mat.NewDense(set.Len(), len(codes)/set.Len(), codes), nil
}
