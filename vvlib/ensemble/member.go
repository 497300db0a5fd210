package ensemble

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// mixture is one member's prediction. Each component is a Normal with a
// Gamma(ν/2, scale²·ν/2) precision integrated out.
type mixture struct {
	logWeights, locs, scales *Node // [components, targets, rows]
	mean, spread             *Node // [1, targets, rows]
	freedom                  []float64
}

func (d design) member(s net.Scope, f front) mixture { return d.mixtureOf(d.network(s, f), f) }

func (d design) network(s net.Scope, f front) *Node {
	return net.MLP{Hidden: d.Hidden, Activation: net.SiLU, ZeroOutput: true}.Apply(s, f.features, (2+3*len(d.Freedom))*d.Targets)
}

// mixtureOf reads a network's output as a centre and a width, and components
// relative to them, so that one shape of noise serves at every size.
func (d design) mixtureOf(out *Node, f front) mixture {
	n := len(d.Freedom)
	out = Reshape(out, 2+3*n, d.Targets, -1)
	part := func(first, count int) *Node { return Slice(out, AxisRange(first, first+count)) }
	positive := func(x *Node) *Node { return Exp(ClipScalar(x, -9, 7)) }
	unit := InsertAxes(f.unit, 0)

	// Components start a little apart, and otherwise could not split into peaks.
	apart := Reshape(ConstAs(out, []float64{0, -0.5, 0.5, 0.2, -0.2}[:n]), n, 1, 1)
	width := Mul(unit, positive(part(1, 1)))
	m := mixture{freedom: d.Freedom, logWeights: Sub(part(2, n), InsertAxes(op.LogSumExp(part(2, n)), 0))}
	weights, offsets := Exp(m.logWeights), Mul(width, Add(part(2+n, n), apart))
	average := func(x *Node) *Node { return ReduceAndKeep(Mul(weights, x), ReduceSum, 0) }
	offsets = Sub(offsets, average(offsets))
	m.mean = Add(InsertAxes(f.plane, 0), Mul(unit, part(0, 1)))
	m.locs, m.scales = Add(m.mean, offsets), Mul(width, positive(MulScalar(part(2+2*n, n), 0.5)))
	m.spread = Sqrt(average(Add(Square(offsets), Square(m.scales))))

	// Components narrower than the gaps between repeated values could each sit on
	// one, and gain likelihood without predicting better. At 0.45 of a gap they blur together.
	// Only a target of many values may be predicted more finely, and then with one peak.
	step := InsertAxes(f.step, 0)
	coarse := ConvertDType(GreaterThan(step, ConstAs(step, 0.2)), step.DType())
	m.scales = Max(m.scales, Min(Add(m.spread, Mul(coarse, step)), MulScalar(step, 0.45)))
	return m
}

// logProb is [targets, rows], for the mixture stretched about its mean.
func (m mixture) logProb(y *Node, stretch *Node) *Node {
	y = Add(m.mean, Div(Sub(InsertAxes(y, 0), m.mean), stretch))
	return Sub(op.LogSumExp(Add(m.logWeights, dist.FixedStudentLogProb(y, m.locs, m.scales, m.freedom))), Log(stretch))
}

func (d design) split(rows *Node) (x, y *Node) {
	// A wild target pulls no harder from farther away, and must not overflow.
	return Slice(rows, AxisRange(0, d.Inputs)), ClipScalar(Slice(rows, AxisRangeToEnd(d.Inputs)), -1e6, 1e6)
}

func (d design) problem() train.Problem {
	p := train.Problem{Columns: d.Inputs + d.Targets, BatchRows: d.Batch, Loss: d.loss, Score: d.score, Epsilon: 1e-8, ClipNorm: 5, Decay: d.Decay}
	if d.Averaging > 0 { // The average must not lag by more than a twentieth of the run.
		p.Averaging = min(1, max(d.Averaging, 20/float64(d.Steps)))
	}
	return p
}

func (d design) loss(s net.Scope, batch *train.Batch) *Node {
	x, y := d.split(batch.Rows)
	f := d.front(s, x)
	m := d.member(s, f)
	loss := Neg(m.logProb(y, ConstAs(y, 1)))
	weight := Exp(MulScalar(Log(Div(op.At(m.spread, 0), f.unit)), 2*d.Beta))
	return ReduceSum(Mul(loss, StopGradient(MinScalar(weight, 3))), 0)
}

// score judges weights at the best of a few stretches, since calibration will
// mend a member that has grown too sure while its mean was still improving.
func (d design) score(s net.Scope, rows *Node) *Node {
	x, y := d.split(rows)
	m := d.member(s, d.front(s, x))
	best, stretch := m.logProb(y, ConstAs(y, 1)), ConstAs(y, 1)
	if d.Calibrate {
		op.Carry(&best, &stretch, &y, &m.logWeights, &m.locs, &m.scales, &m.mean).Repeat(4, func(*Node) {
			stretch = MulScalar(stretch, 1.3)
			next := m.logProb(y, stretch)
			best = Where(BroadcastToDims(GreaterThan(ReduceAndKeep(next, ReduceSum, 1), ReduceAndKeep(best, ReduceSum, 1)), y.Shape().Dimensions...), next, best)
		})
	}
	return ReduceSum(best, 0)
}
