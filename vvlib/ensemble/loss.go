package ensemble

import (
	"slices"

	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/student"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// objective is what one member is trained on. A row of its data has the features,
// the extras, and for each target the offset and the low and high end of the cell less that offset.
type objective struct {
	design
	// points and intervals say which kinds of cell there are. A graph leaves out what it does not need.
	points, intervals bool
}

func (o objective) columns() int { return o.features + o.extras + 3*o.targets }

// cells are the outcomes of a batch, [1, targets, rows]. A point has equal ends.
type cells struct{ low, high *Node }

func (o objective) predict(s net.Scope, rows *Node) (mixture, cells) {
	parts := o.front(s, Slice(rows, AxisRange(0, o.features)))
	offsets := o.features + o.extras
	outcomes := offsets + o.targets
	if o.extras > 0 {
		parts = append(parts, Slice(rows, AxisRange(o.features, offsets)))
	}
	input := Concatenate(parts, 0) // [inputs, rows]
	input = Mul(input, surveyed(s, "gates", o.inputs(), 1))
	low, high := op.Halves(Slice(rows, AxisRangeToEnd(outcomes)))
	return o.mixtureOf(s, o.headOf(o.network(s, input))), cells{InsertAxes(low, 0), InsertAxes(high, 0)}
}

// logProb is [targets, rows]: the log density of a point, or the log probability of an interval.
func (o objective) logProb(m mixture, c cells) *Node {
	switch {
	case !o.intervals:
		return o.logDensity(m, c.low)
	case !o.points:
		return o.logMass(m, c)
	}
	return Where(Squeeze(Equal(c.low, c.high), 0), o.logDensity(m, c.low), o.logMass(m, c))
}

func (o objective) eachFreedom(like *Node, f func(nu float64) float64) *Node {
	return perComponent(like, xslices.Map(o.Freedom, f))
}

// standardLogDensity is that of each component's standard Student-t, at t [components, …, rows].
func (o objective) standardLogDensity(t *Node) *Node {
	peak := o.eachFreedom(t, func(nu float64) float64 { return distuv.StudentsT{Sigma: 1, Nu: nu}.LogProb(0) })
	perNu := o.eachFreedom(t, func(nu float64) float64 { return 1 / nu })
	power := o.eachFreedom(t, func(nu float64) float64 { return (nu + 1) / 2 })
	return Sub(peak, Mul(power, Log(OnePlus(Mul(Square(t), perNu)))))
}

func (o objective) logDensity(m mixture, z *Node) *Node {
	t := Div(Sub(z, m.locs), m.scales) // [components, targets, rows]
	return op.LogSumExp(Add(m.logWeights, Sub(o.standardLogDensity(t), Log(m.scales))))
}

func (o objective) logMass(m mixture, c cells) *Node {
	const rounding = 3e-7 // Of a difference of CDFs in float32.
	standardised := func(z *Node) *Node { return Div(Sub(z, m.locs), m.scales) }
	// Both ends pass through the CDF together, as further targets.
	ends := o.centredCDF(Concatenate([]*Node{standardised(c.low), standardised(c.high)}, 1))
	below := Slice(ends, AxisRange(), AxisRange(0, o.targets))
	upTo := Slice(ends, AxisRange(), AxisRangeToEnd(o.targets))
	mass := ReduceSum(Mul(Exp(m.logWeights), Sub(upTo, below)), 0)
	return Log(AddScalar(MaxScalar(mass, 0), rounding))
}

// centredCDF is the CDF less ½ of each component's standard Student-t, by the sum in package student.
func (o objective) centredCDF(t *Node) *Node {
	nu := perComponent(t, o.Freedom)
	root := Rsqrt(Add(nu, Square(t)))
	u := Mul(nu, Square(root))
	var sum *Node
	for j := range slices.Backward(student.Terms(slices.Max(o.Freedom))) { // Horner's rule.
		term := o.eachFreedom(t, func(nu float64) float64 {
			if terms := student.Terms(nu); j < len(terms) {
				return terms[j] / 2
			}
			return 0
		})
		if sum == nil {
			sum = term
		} else {
			sum = Add(Mul(sum, u), term)
		}
	}
	return op.WithSlope(Mul(Mul(t, root), sum), t, func() *Node { return Exp(o.standardLogDensity(t)) })
}

// loss is β-NLL: the negative log likelihood, with each row weighted by its predicted variance to the power β.
func (o objective) loss(s net.Scope, batch *train.Batch) *Node {
	const mostWeight = 3
	m, c := o.predict(s, batch.Rows)
	offsets := Slice(batch.Rows, AxisRange(o.features+o.extras, o.features+o.extras+o.targets)) // [targets, rows]

	// The std of y is that of z times the warp's slope, whose log is about linear in z.
	logStd := Log(Div(op.At(m.spread, 0), surveyed(s, "unit", o.targets, 1)))
	logSlope := Mul(Add(offsets, op.At(m.centre, 0)), surveyed(s, "curvature", o.targets, 1))
	weight := MinScalar(Exp(MulScalar(Add(logStd, logSlope), 2*o.Beta)), mostWeight)
	return Neg(ReduceSum(Mul(o.logProb(m, c), StopGradient(weight)), 0))
}

// score judges weights at the best of a few stretches, since calibration will
// mend a member that has grown too sure while its centre was still improving.
func (o objective) score(s net.Scope, rows *Node) *Node {
	const tries, factor = 3, 1.3
	m, c := o.predict(s, rows)
	best := o.logProb(m, c) // [targets, rows]
	if o.Calibrate {
		op.Carry(&best, &c.low, &c.high, &m.logWeights, &m.locs, &m.scales, &m.centre).Repeat(tries, func(*Node) {
			m.locs = Add(m.centre, MulScalar(Sub(m.locs, m.centre), factor))
			m.scales = MulScalar(m.scales, factor)
			next := o.logProb(m, c)
			better := GreaterThan(ReduceAndKeep(next, ReduceSum, 1), ReduceAndKeep(best, ReduceSum, 1))
			best = Where(BroadcastToDims(better, best.Shape().Dimensions...), next, best)
		})
	}
	return ReduceSum(best, 0)
}

func (o objective) problem() train.Problem {
	const epsilon, clipNorm = 1e-8, 5
	const mostLag = 0.05 // Of the first round, by which the average of the weights may lag.
	p := train.Problem{
		Columns: o.columns(), BatchRows: o.Batch, Loss: o.loss, Score: o.score,
		Epsilon: epsilon, ClipNorm: clipNorm, Decay: o.Decay,
	}
	if o.Averaging > 0 {
		p.Averaging = min(1, max(o.Averaging, 1/(mostLag*float64(o.Steps))))
	}
	return p
}
