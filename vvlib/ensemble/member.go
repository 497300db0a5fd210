package ensemble

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// mixture is one member's prediction of z less its baseline. Each component is a Student-t:
// a Normal with a Gamma(ν/2, scale²·ν/2) precision integrated out.
type mixture struct {
	logWeights, locs, scales *Node // [components, targets, rows]
	centre, spread           *Node // [1, targets, rows]
}

// head is a network's output, by its parts.
type head struct {
	centre, logWidth           *Node // [1, targets, rows]
	logits, offsets, logScales *Node // [components, targets, rows]
	lean                       *Node // [1, targets, rows]
}

// outputs is the length of a head, for one target.
func (s Settings) outputs() int { return 3 + 3*len(s.Freedom) }

// network maps an input [inputs, rows] to [outputs·targets, rows]. It starts as a constant.
func (d design) network(s net.Scope, input *Node) *Node {
	mlp := net.MLP{Hidden: d.Hidden, Activation: net.SiLU, ZeroOutput: true}
	return mlp.Apply(s, input, d.outputs()*d.targets)
}

func (d design) headOf(output *Node) head {
	output = Reshape(output, d.outputs(), d.targets, -1)
	taken := 0
	next := func(count int) *Node {
		taken += count
		return Slice(output, AxisRange(taken-count, taken))
	}
	components := len(d.Freedom)
	return head{
		centre:    next(1),
		logWidth:  next(1),
		logits:    next(components),
		offsets:   next(components),
		logScales: next(components),
		lean:      next(1),
	}
}

// startingOffsets set the components a little apart, in widths. Otherwise they could not split into peaks.
var startingOffsets = []float64{0, -0.5, 0.5, 0.2, -0.2}

// positive is eˣ, between bounds that keep a float32 likelihood finite.
func positive(x *Node) *Node { return Exp(ClipScalar(x, -9, 7)) }

// perComponent is a constant [components, 1, 1].
func perComponent(like *Node, values []float64) *Node {
	return Reshape(ConstAs(like, values), -1, 1, 1)
}

// mixtureOf reads a head as a centre and a width, and components relative
// to them, so that one shape of noise serves at every size.
func (d design) mixtureOf(s net.Scope, h head) mixture {
	components := len(d.Freedom)
	unit := InsertAxes(surveyed(s, "unit", d.targets, 1), 0) // The std of what the networks must explain.
	var m mixture
	m.centre = Mul(unit, h.centre)
	width := Mul(unit, positive(h.logWidth))
	m.logWeights = Sub(h.logits, InsertAxes(op.LogSumExp(h.logits), 0))
	m.scales = Mul(width, positive(MulScalar(h.logScales, 0.5)))

	weights := Exp(m.logWeights)
	average := func(x *Node) *Node { return ReduceAndKeep(Mul(weights, x), ReduceSum, 0) }
	offsets := Mul(width, Add(h.offsets, perComponent(width, startingOffsets[:components])))
	offsets = Sub(offsets, average(offsets))
	m.spread = Sqrt(average(Add(Square(offsets), Square(m.scales))))

	// The first component may also lean away by its own scale. So a wide one can go
	// and sit on rare values that are thousands of widths from the centre.
	isFirst := make([]float64, components)
	isFirst[0] = 1
	leans := Mul(m.scales, Mul(h.lean, perComponent(width, isFirst)))
	m.locs = Add(Add(m.centre, offsets), leans)
	m.scales = Max(m.scales, d.leastScale(s, m.spread))
	return m
}

// coarseGap is the gap between rounded values, in stds of z, above which they are few.
const coarseGap = 0.2

// leastScale keeps components from sitting each on one of a continuous target's rounded values, which gains
// likelihood and predicts no better. Only a target of many values may be predicted more finely, with one peak.
func (d design) leastScale(s net.Scope, spread *Node) *Node {
	const blurs = 0.45 // Of a gap. Neighbouring components this wide leave no dip between them.
	gap := InsertAxes(surveyed(s, "step", d.targets, 1), 0)
	isCoarse := ConvertDType(GreaterThan(gap, ConstAs(gap, coarseGap)), gap.DType())
	return Min(Add(spread, Mul(isCoarse, gap)), MulScalar(gap, blurs))
}
