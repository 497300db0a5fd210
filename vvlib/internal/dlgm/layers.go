package dlgm

import (
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/net"
)

// layered is a chain of Gaussian layers, with two hidden layers between each and
// the next (Burda, Grosse and Salakhutdinov, 2016). Layer 0 is next to the image.
type layered struct{ design }

func (l layered) units(layer int) int {
	if layer == 0 {
		return l.Units
	}
	return l.Units / 2
}

// features are what a layer's encoder makes of the layer under it, [units, columns].
func (l layered) features(s net.Scope, layer int, under *Node) *Node {
	units := l.units(layer)
	encoder := net.MLP{Hidden: []int{units}, Activation: l.Activation}
	return l.Activation.Apply(encoder.Apply(s, under, units))
}

// decode is what a layer's code z says of the layer under it, [outputs, columns].
func (l layered) decode(s net.Scope, layer int, z *Node, outputs int) *Node {
	units := l.units(layer)
	decoder := net.MLP{Hidden: []int{units, units}, Activation: l.Activation}
	return decoder.Apply(s.In(fmt.Sprint("decoder", layer)), z, outputs)
}

// logits are those of the pixels, given layer 0.
func (l layered) logits(s net.Scope, z *Node) *Node {
	return Add(l.decode(s, 0, z, l.Values()), l.meanLogits(s))
}

// gaussianUnder is the model's distribution of the layer under this one.
func (l layered) gaussianUnder(s net.Scope, layer int, z *Node) variational.Gaussian {
	mean, logStd := op.Halves(l.decode(s, layer, z, 2*l.Latents[layer-1]))
	return variational.Gaussian{Mean: mean, LogStd: logStd}
}

func (l layered) weigh(s net.Scope, x *Node, draws int, from net.Noise) weighed {
	var w weighed
	under := Sub(x, Sigmoid(l.meanLogits(s))) // [pixels, images], and then [dims, columns]
	for layer, dims := range l.Latents {
		logUnder := func(s net.Scope, z *Node) *Node { // log p(under | z), [columns]
			if layer == 0 {
				return bernoulli(x, l.logits(s, z))
			}
			return l.gaussianUnder(s, layer, z).LogProb(under)
		}
		scope := s.In(fmt.Sprint("encoder", layer))
		drawn := l.family().Draw(infer.Site{
			Scope: scope.In("q"), Noise: from, Dims: dims, Draws: draws, Items: under.Shape().Dim(1),
			Features: l.features(scope, layer, under),
			// Under the top layer, N(0, I) stands in for the prior.
			// It only steers leapfrog steps, which any potential leaves valid.
			LogJoint: func(z *Node) *Node { return Add(logUnder(s.Unfused(), z), infer.StandardLogProb(z)) },
		})
		logP := logUnder(s, drawn.Z)
		w.add(drawn, logP)
		if layer == 0 {
			w.likelihood = logP
		}
		under, draws = drawn.Z, 1 // Each draw of this layer gets one of the next.
	}
	w.logWeights = Add(w.logWeights, infer.StandardLogProb(under))
	return w
}

func (l layered) generate(s net.Scope, n int, from net.Noise) []*Node {
	top := len(l.Latents) - 1
	z := from.Normal(l.Latents[top], n)
	for layer := top; layer > 0; layer-- {
		under := l.gaussianUnder(s, layer, z)
		z = Add(under.Mean, Mul(Exp(under.LogStd), from.Normal(l.Latents[layer-1], n)))
	}
	return []*Node{l.logits(s, z)}
}
