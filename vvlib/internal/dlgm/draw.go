package dlgm

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// draw paints an image in glimpses, each with a code of its own (Gregor,
// Danihelka, Graves, Rezende and Wierstra, 2015). It is unrolled, since GoMLX has no gradient through a loop.
type draw struct{ design }

// patchScale multiplies what is written. A filter spreads each value over
// several pixels, and a logit needs to move by several units.
const patchScale = 10

// lstm is a cell's state, [units, columns].
type lstm struct{ memory, output *Node }

// The parts of an LSTM's affine map.
const (
	forgetGate = iota
	inputGate
	candidate
	outputGate
	lstmParts
)

func (l lstm) step(s net.Scope, inputs ...*Node) lstm {
	units := l.output.Shape().Dim(0)
	seen := Concatenate(append(inputs, l.output), 0)
	parts := Reshape(net.MLP{}.Apply(s, seen, lstmParts*units), lstmParts, units, -1) // [lstmParts, units, columns]

	kept := Mul(Sigmoid(OnePlus(op.At(parts, forgetGate))), l.memory) // The forget gate starts open.
	added := Mul(Sigmoid(op.At(parts, inputGate)), Tanh(op.At(parts, candidate)))
	memory := Add(kept, added)
	return lstm{memory, Mul(Sigmoid(op.At(parts, outputGate)), Tanh(memory))}
}

// blank is a starting state for like's columns. It is made from like, since the
// Go backend is slow to compile long chains of constants.
func (d draw) blank(like *Node) lstm {
	row := MulScalar(StopGradient(Slice(like, AxisElem(0))), 0) // [1, columns]
	zeros := BroadcastToDims(row, d.Units, like.Shape().Dim(1))
	return lstm{zeros, zeros}
}

// paint returns the canvas after each glimpse, whose code comes from the canvas and the decoder so far.
func (d draw) paint(s net.Scope, columns int, code func(canvas, decoder *Node) *Node) (canvases []*Node) {
	background := Add(s.Weight("canvas", net.Constant(0), d.Values(), 1), d.meanLogits(s))
	canvas := BroadcastToDims(background, d.Values(), columns) // Logits, [pixels, columns]
	decoder := d.blank(canvas)
	for range d.Glimpses {
		decoder = decoder.step(s.In("decoder"), code(canvas, decoder.output))
		patch := net.MLP{}.Apply(s.In("patch"), decoder.output, d.Write*d.Write) // [side², columns]
		patch = MulScalar(patch, patchScale)
		brush := d.window(s.In("write"), decoder.output, d.Write)
		canvas = Add(canvas, brush.write(patch))
		canvases = append(canvases, canvas)
	}
	return canvases
}

func (d draw) weigh(s net.Scope, x *Node, draws int, from net.Noise) weighed {
	var w weighed
	x = op.Tile(x, draws) // [pixels, columns]
	columns, encoder := x.Shape().Dim(1), d.blank(x)
	shared := map[string]*Node{} // Every glimpse has the same GP.
	canvases := d.paint(s, columns, func(canvas, decoder *Node) *Node {
		view := d.window(s.In("read"), decoder, d.Read)
		seen := view.read(x)                         // [side², columns]
		missed := view.read(Sub(x, Sigmoid(canvas))) // [side², columns]
		encoder = encoder.step(s.In("encoder"), seen, missed, decoder)
		code := d.family().Draw(infer.Site{
			Scope: s.In("q"), Noise: from, Dims: d.Latents[0], Draws: 1, Items: columns,
			Features: encoder.output, Shared: shared,
		})
		w.add(code, infer.StandardLogProb(code.Z))
		return code.Z
	})
	w.likelihood = bernoulli(x, canvases[len(canvases)-1])
	w.logWeights = Add(w.logWeights, w.likelihood)
	return w
}

func (d draw) generate(s net.Scope, n int, from net.Noise) []*Node {
	return d.paint(s, n, func(_, _ *Node) *Node { return from.Normal(d.Latents[0], n) })
}
