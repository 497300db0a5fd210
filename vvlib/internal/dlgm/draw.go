package dlgm

import (
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// draw paints an image in glimpses, each with a code of its own (Gregor,
// Danihelka, Graves, Rezende and Wierstra, 2015). It is unrolled, since GoMLX has no gradient through a loop.
type draw struct{ design }

// lstm is a cell's state, [units, columns].
type lstm struct{ memory, output *Node }

func (l lstm) step(s net.Scope, inputs ...*Node) lstm {
	gates := net.MLP{}.Apply(s, Concatenate(append(inputs, l.output), 0), 4*l.output.Shape().Dim(0))
	gates = Reshape(gates, 4, -1, gates.Shape().Dim(1))
	// The forget gate starts open.
	memory := Add(Mul(Sigmoid(OnePlus(op.At(gates, 0))), l.memory), Mul(Sigmoid(op.At(gates, 1)), Tanh(op.At(gates, 2))))
	return lstm{memory, Mul(Sigmoid(op.At(gates, 3)), Tanh(memory))}
}

// window is a grid of Gaussian filters. Columns come first here, for batched products.
type window struct {
	down, across *Node // [columns, side, height or width]; each filter sums to 1.
	gain         *Node // [1, columns]
}

// window starts over the whole image.
func (d draw) window(s net.Scope, state *Node, side int) window {
	p := net.MLP{ZeroOutput: true}.Apply(s, state, 5)
	parameter := func(i int) *Node { return Reshape(op.At(p, i), -1, 1, 1) }
	count := func(dims ...int) *Node { return Iota(p.Graph(), shapes.Make(p.DType(), dims...), 1+min(1, dims[2]-1)) }
	filters := func(centre *Node, pixels int) *Node {
		stride := MulScalar(Exp(parameter(2)), float64(pixels-1)/float64(side-1))
		places := Add(MulScalar(OnePlus(centre), float64(pixels-1)/2), Mul(stride, AddScalar(count(1, side, 1), -float64(side-1)/2)))
		bumps := Exp(Mul(Square(Sub(count(1, 1, pixels), places)), MulScalar(Exp(Neg(parameter(3))), -0.25)))
		return Div(bumps, AddScalar(ReduceAndKeep(bumps, ReduceSum, 2), 1e-4))
	}
	return window{filters(parameter(0), d.Height), filters(parameter(1), d.Width), Exp(Slice(p, AxisElem(4)))}
}

// read is γ·F_y·X·F_xᵀ, from [pixels, columns] to [side², columns].
func (w window) read(x *Node) *Node {
	columns := x.Shape().Dim(1)
	x = Reshape(Transpose(x, 0, 1), columns, w.down.Shape().Dim(2), -1)
	patch := Einsum("cuw,cvw->cuv", Einsum("cuh,chw->cuw", w.down, x), w.across)
	return Mul(Transpose(Reshape(patch, columns, -1), 0, 1), w.gain)
}

// write is F_yᵀ·P·F_x/γ, from [side², columns] to [pixels, columns].
func (w window) write(patch *Node) *Node {
	columns := patch.Shape().Dim(1)
	patch = Reshape(Transpose(Div(patch, w.gain), 0, 1), columns, w.down.Shape().Dim(1), -1)
	return Transpose(Reshape(Einsum("cuh,cuw->chw", w.down, Einsum("cuv,cvw->cuw", patch, w.across)), columns, -1), 0, 1)
}

// paint returns the canvas after each glimpse, whose code comes from the canvas and the decoder so far.
func (d draw) paint(s net.Scope, columns int, code func(canvas, decoder *Node) *Node) (canvases []*Node) {
	canvas := BroadcastToDims(Add(s.Weight("canvas", net.Constant(0), d.Values(), 1), d.meanLogits(s)), d.Values(), columns)
	decoder := d.blank(canvas)
	for range d.Glimpses {
		decoder = decoder.step(s.In("decoder"), code(canvas, decoder.output))
		// A filter spreads each value over several pixels, and a logit needs to move by several units.
		patch := MulScalar(net.MLP{}.Apply(s.In("patch"), decoder.output, d.Write*d.Write), 10)
		canvas = Add(canvas, d.window(s.In("write"), decoder.output, d.Write).write(patch))
		canvases = append(canvases, canvas)
	}
	return canvases
}

// blank is a starting state for like's columns. It is made from like, since the
// Go backend is slow to compile long chains of constants.
func (d draw) blank(like *Node) lstm {
	zeros := BroadcastToDims(MulScalar(StopGradient(Slice(like, AxisElem(0))), 0), d.Units, like.Shape().Dim(1))
	return lstm{zeros, zeros}
}

func (d draw) weigh(s net.Scope, x *Node, draws int, from net.Noise) (w weighed) {
	x = op.Tile(x, draws)
	columns, encoder, shared := x.Shape().Dim(1), d.blank(x), map[string]*Node{}
	canvases := d.paint(s, columns, func(canvas, decoder *Node) *Node {
		view := d.window(s.In("read"), decoder, d.Read)
		encoder = encoder.step(s.In("encoder"), view.read(x), view.read(Sub(x, Sigmoid(canvas))), decoder)
		code := d.family().Draw(infer.Site{Scope: s.In("q"), Noise: from, Dims: d.Latents[0], Draws: 1, Items: columns, Features: encoder.output, Shared: shared})
		w.add(code, infer.StandardLogProb(code.Z))
		return code.Z
	})
	w.fit = bernoulli(x, canvases[len(canvases)-1])
	w.logWeights = Add(w.logWeights, w.fit)
	return w
}

func (d draw) generate(s net.Scope, n int, from net.Noise) []*Node {
	return d.paint(s, n, func(_, _ *Node) *Node { return from.Normal(d.Latents[0], n) })
}
