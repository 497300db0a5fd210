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

// model is a generative model with its inference.
type model interface {
	// weigh makes that many draws for each of x [pixels, images].
	weigh(s net.Scope, x *Node, draws int, from net.Noise) weighed
	// generate gives the logits of n new images, [pixels, n], at each stage of their making.
	generate(s net.Scope, n int, from net.Noise) []*Node
}

// weighed has draws·images columns.
type weighed struct {
	logWeights, auxiliary *Node
	fit                   *Node // log p(x|z), which is part of logWeights.
	latents               []*Node
}

// add takes in one layer's draw, and its log density under the model.
func (w *weighed) add(d infer.Draw, logPrior *Node) {
	if w.latents = append(w.latents, d.Z); w.logWeights == nil {
		w.logWeights, w.auxiliary = ZerosLike(d.LogQ), ZerosLike(d.LogQ)
	}
	if w.logWeights = Add(w.logWeights, Sub(logPrior, d.LogQ)); d.Auxiliary != nil {
		w.auxiliary = Add(w.auxiliary, d.Auxiliary)
	}
}

type design struct {
	Settings
	images.Size
}

func (d design) model() model {
	if d.isDRAW() {
		return draw{d}
	}
	return layered{d}
}

// bernoulli is the log likelihood of each column's image, [columns], for x [pixels, images].
func bernoulli(x, logits *Node) *Node {
	x = op.Tile(x, logits.Shape().Dim(1)/x.Shape().Dim(1))
	return ReduceSum(Sub(Mul(x, logits), net.Positive(logits)), 0)
}

// meanLogits are those of the training set's mean image, [pixels, 1]. Networks that see and
// predict only the difference from it are the same family of functions, and train faster.
func (d design) meanLogits(s net.Scope) *Node {
	return s.Fixed("mean-logits", func(_ *rand.Rand, sample *mat.Dense, into net.Array) {
		for p := range into.Values {
			mean := min(max(stat.Mean(mat.Col(nil, p, sample), nil), 0.001), 0.999)
			into.Values[p] = float32(math.Log(mean / (1 - mean)))
		}
	}, d.Values(), 1)
}

// layered is a chain of Gaussian layers, with two hidden layers between each and
// the next (Burda, Grosse and Salakhutdinov, 2016).
type layered struct{ design }

func (l layered) units(layer int) int { return l.Units / (1 + min(layer, 1)) }

// below is what layer i's code z says of the layer under it.
func (l layered) below(s net.Scope, i int, z *Node, outputs int) *Node {
	return net.MLP{Hidden: []int{l.units(i), l.units(i)}, Activation: l.Activation}.Apply(s.In(fmt.Sprint("decoder", i)), z, outputs)
}

func (l layered) logits(s net.Scope, z *Node) *Node {
	return Add(l.below(s, 0, z, l.Values()), l.meanLogits(s))
}

func (l layered) gaussianBelow(s net.Scope, i int, z *Node) infer.Gaussian {
	mean, logStd := op.Halves(l.below(s, i, z, 2*l.Latents[i-1]))
	return infer.Gaussian{Mean: mean, LogStd: logStd}
}

func (l layered) weigh(s net.Scope, x *Node, draws int, from net.Noise) (w weighed) {
	under := Sub(x, Sigmoid(l.meanLogits(s)))
	for i, dims := range l.Latents {
		likelihood := func(s net.Scope, z *Node) *Node {
			if i == 0 {
				return bernoulli(x, l.logits(s, z))
			}
			return l.gaussianBelow(s, i, z).LogProb(under)
		}
		scope := s.In(fmt.Sprint("encoder", i))
		features := l.Activation.Apply(net.MLP{Hidden: []int{l.units(i)}, Activation: l.Activation}.Apply(scope, under, l.units(i)))
		d := l.family().Draw(infer.Site{
			Scope: scope.In("q"), Noise: from, Dims: dims, Draws: draws, Items: under.Shape().Dim(1), Features: features,
			// Under the top layer, N(0, I) stands in for the prior. It only steers leapfrog steps, which any potential leaves valid.
			LogJoint: func(z *Node) *Node { return Add(likelihood(s.Unfused(), z), infer.StandardLogProb(z)) },
		})
		below := likelihood(s, d.Z)
		if w.add(d, below); i == 0 {
			w.fit = below
		}
		under, draws = d.Z, 1
	}
	w.logWeights = Add(w.logWeights, infer.StandardLogProb(under))
	return w
}

func (l layered) generate(s net.Scope, n int, from net.Noise) []*Node {
	top := len(l.Latents) - 1
	z := from.Normal(l.Latents[top], n)
	for i := top; i > 0; i-- {
		g := l.gaussianBelow(s, i, z)
		z = Add(g.Mean, Mul(Exp(g.LogStd), from.Normal(l.Latents[i-1], n)))
	}
	return []*Node{l.logits(s, z)}
}
