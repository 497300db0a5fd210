package vae

import (
	"context"
	"math/rand/v2"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/net"
)

// encoder gives one code for each image, a block of images at a time.
type encoder struct {
	latent, block int
	code          func(s net.Scope, x *Node, from net.Noise) *Node
}

// apply returns [images, latent]. rng may be nil if the codes draw no noise.
func (e encoder) apply(
	ctx context.Context, device compute.Backend, weights net.Weights, set images.Set, rng *rand.Rand,
) (*mat.Dense, error) {
	build := func(s net.Scope, x *Node, from net.Noise) []*Node { return []*Node{e.code(s, x, from)} }
	graph, err := batched.Compile(device, weights, set.Values(), e.block, build)
	if err != nil {
		return nil, err
	}
	codes := mat.NewDense(set.Len(), e.latent, nil)
	stream := func(int) *rand.Rand { return rng }
	return codes, graph.Each(ctx, set.Pixels, stream, func(i int, z [][]float32, _ *rand.Rand) {
		for j, value := range z[0] {
			codes.Set(i, j, float64(value))
		}
	})
}
