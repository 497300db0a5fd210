package dlgm

import (
	"fmt"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// design is a method at a given size.
type design struct {
	Settings
	images.Size
	method method
}

func newDesign(settings Settings, size images.Size) (design, error) {
	if size.Channels != 1 {
		return design{}, fmt.Errorf("the images are %s, and must be grey", size)
	}
	m, err := methodNamed(settings.Method)
	return design{settings, size, m}, err
}

func (d design) family() infer.Family { return d.method.family(d.Settings) }

// model is a generative model with its inference.
type model interface {
	// weigh makes that many draws for each of x [pixels, images].
	weigh(s net.Scope, x *Node, draws int, from net.Noise) weighed
	// generate gives the logits of n new images, [pixels, n], at each stage of their making.
	generate(s net.Scope, n int, from net.Noise) []*Node
}

func (d design) model() model {
	if d.method.isDRAW() {
		return draw{d}
	}
	return layered{d}
}

// weighed is draws of the latents with their importance weights, in draws·images columns.
type weighed struct {
	logWeights *Node   // log p(x, z) − log q(z|x), [columns]
	likelihood *Node   // log p(x|z), which is part of logWeights.
	auxiliary  *Node   // What the auxiliary models gain, which is part of logWeights.
	latents    []*Node // Of each layer or glimpse, [dims, columns].
}

// add takes in one layer's draw, and the model's log density that goes with it.
func (w *weighed) add(d infer.Draw, logP *Node) {
	if w.logWeights == nil {
		w.logWeights, w.auxiliary = ZerosLike(d.LogQ), ZerosLike(d.LogQ)
	}
	w.latents = append(w.latents, d.Z)
	w.logWeights = Add(w.logWeights, Sub(logP, d.LogQ))
	if d.Auxiliary != nil {
		w.auxiliary = Add(w.auxiliary, d.Auxiliary)
	}
}

// bernoulli is the log likelihood of each column's image, [columns], for x [pixels, images].
func bernoulli(x, logits *Node) *Node {
	x = op.Tile(x, logits.Shape().Dim(1)/x.Shape().Dim(1)) // [pixels, columns]
	each := Sub(Mul(x, logits), net.Positive(logits))      // x·a − log(1 + eᵃ)
	return ReduceSum(each, 0)
}

// meanLogits are those of the training set's mean image, [pixels, 1]. Networks that see and
// predict only the difference from it are the same family of functions, and train faster.
func (d design) meanLogits(s net.Scope) *Node {
	const least, most = 0.001, 0.999 // A pixel that is always off still needs a finite logit.
	return s.Fixed("mean-logits", func(_ *rand.Rand, sample *mat.Dense, into net.Array) {
		for pixel := range into.Values {
			mean := stat.Mean(mat.Col(nil, pixel, sample), nil)
			mean = min(max(mean, least), most)
			into.Values[pixel] = float32(math.Log(mean / (1 - mean)))
		}
	}, d.Values(), 1)
}
