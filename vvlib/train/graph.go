package train

import (
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// model is a lane while the graph is built.
type model struct {
	*phase
	*lane[*Node]
	rows *Node // The next batch, [columns, rows].
	// moving is 1 while the model trains and 0 while it waits for the others. It is nil for a model alone.
	moving *Node
}

// chunkGraph builds one call, which runs a chunk of steps with their checks, since a step of a small
// network takes less time than a call does. The inputs are those of any number of lanes. Their models
// step together, and pause wherever one of them has a check.
func (p *phase) chunkGraph(inputs []*Node) []*Node {
	t := Const(inputs[0].Graph(), int32(0)) // Steps taken.
	carried := op.Carry(&t)
	var models []*model
	for len(inputs) > 0 {
		m := &model{phase: p, lane: newLane[*Node](p)}
		assign(m.inputs(), inputs)
		inputs = inputs[len(m.inputs()):]
		m.out.taken, m.out.scores = t, ZerosLike(ConvertDType(m.steps.pauses, dtypes.Float32))
		carried = carried.And(m.state.fields()...).AndEach(m.job.fixed, m.job.whitening)
		carried = carried.And(&m.job.minDelta, &m.job.patience, &m.steps.count, &m.out.taken, &m.out.scores)
		models = append(models, m)
	}

	anyTrains := func() *Node { return LessThan(nextPause(models, t), ConstAs(t, never)) }
	carried.While(anyTrains, func() {
		from := t
		t = stepUntil(nextPause(models, from), models, from)
		for _, m := range models {
			m.pause(m.trains(from), t)
		}
	})

	var outputs []*Node
	for _, m := range models {
		m.out.finite = allFinite(slices.Concat(m.state.weights, m.state.squares))
		outputs = append(outputs, collect(m.outputs())...)
	}
	return outputs
}

// never is a number of steps or checks that no run reaches.
const never = math.MaxInt32

// trains says whether the model takes step t.
func (m *model) trains(t *Node) *Node {
	return LogicalAnd(LessThan(t, m.steps.count), LessThan(m.state.stale, m.job.patience))
}

// nextPause is the first pause from step t on among the models that still train, or never.
func nextPause(models []*model, t *Node) *Node {
	first := ConstAs(t, never)
	for _, m := range models {
		first = Where(m.trains(t), Min(first, op.Pick(m.steps.pauses, t)), first)
	}
	return first
}

// stepUntil takes the steps from t to end−1, and returns end.
func stepUntil(end *Node, models []*model, t *Node) *Node {
	carried := op.Carry(&t)
	for _, m := range models {
		// The loop carries each batch in. Otherwise XLA fuses its transposition
		// into the loss, which then runs as scalar code.
		m.rows = m.batch(t)
		if len(models) > 1 {
			m.moving = ConvertDType(m.trains(t), dtypes.Float32)
		}
		carried = carried.And(&m.rows, &m.moving)
		carried = carried.AndEach(m.state.weights, m.state.sums, m.state.squares, m.state.average)
		carried = carried.AndEach(m.job.fixed, m.job.whitening)
	}
	carried.While(func() *Node { return LessThan(t, end) }, func() {
		next := OnePlus(t)
		for _, m := range models {
			m.step(t)
			m.rows = m.batch(next) // Gather clamps an index past the last step.
		}
		t = next
	})
	return t
}

// batch gathers the rows of step t, as [columns, rows].
func (m *model) batch(t *Node) *Node {
	indices := InsertAxes(op.Pick(m.steps.rows, t), -1) // [rows, 1]
	return Transpose(Gather(m.job.train, indices), 0, 1)
}

// seenAt is what the loss sees of step t, whose rows have been gathered.
func (m *model) seenAt(t *Node) *Batch {
	batch := &Batch{Rows: m.rows, Extras: op.Pick(m.steps.extras, t)}
	if m.onGPU {
		batch.key = op.Pick(m.steps.noise, t)
	} else {
		batch.Noise = op.Pick(m.steps.noise, t)
	}
	return batch
}

func (m *model) step(t *Node) {
	state, running := &m.state, map[string]*Node{}
	scope := m.scope(state.weights).Training(running).Whitened(m.whiteningOf)
	losses := m.problem.Loss(scope, m.seenAt(t)) // [rows]
	loss := weightedSum(losses, scaled(op.Pick(m.steps.weights, t), m.moving))
	gradients := autodiff.Gradient(loss, state.weights...)

	rates := scaled(op.Pick(m.steps.rates, t), m.moving) // [groups]
	const largeModel = 1 << 18                           // Weights.
	if m.size >= largeModel {
		// XLA copies a weight before it updates it, unless all that read it must come first.
		rates = op.After(rates, gradients)
	}
	adam := m.problem.adamSteps(rates, gradients)
	for i, weight := range state.weights {
		next, followsBatches := running[m.trained[i].Name]
		switch {
		case !followsBatches:
			update := adam[m.groupOf[i]]
			if m.isWide[i] {
				update.size = MulScalar(update.size, widePace)
			}
			state.weights[i], state.sums[i], state.squares[i] =
				update.apply(weight, state.sums[i], state.squares[i], gradients[i])
		case m.moving == nil:
			state.weights[i] = next
		default:
			state.weights[i] = Where(IsZero(m.moving), weight, next)
		}
	}
	share := scaled(ConstAs(loss, m.problem.Averaging), m.moving)
	for i, average := range state.average {
		state.average[i] = Add(average, Mul(Sub(state.weights[i], average), share))
	}
}

// pause follows the steps before t, which the model took if trained is true. It holds any check that is due.
func (m *model) pause(trained, t *Node) {
	m.out.taken = Where(trained, t, m.out.taken)
	if m.problem.Score == nil {
		return
	}
	state, last := &m.state, MinusOne(t)
	isCheck := LogicalAnd(trained, op.Pick(m.steps.checks, last))
	score := m.score(isCheck)
	m.out.scores = op.Put(m.out.scores, last, score)

	improved := LogicalAnd(isCheck, GreaterThan(score, Add(state.bestScore, m.job.minDelta))) // Never for NaN.
	for i, weight := range state.judged() {
		state.best[i] = Where(improved, weight, state.best[i])
	}
	state.bestScore = Where(improved, score, state.bestScore)
	state.stale = Where(improved, ZerosLike(state.stale), Add(state.stale, ConvertDType(isCheck, dtypes.Int32)))
}

// score is the mean over the held-out rows if isCheck, and otherwise costs nothing.
func (m *model) score(isCheck *Node) *Node {
	total, block := ZerosLike(m.state.bestScore), ZerosLike(m.state.stale)
	blocks := MulScalar(ConvertDType(isCheck, dtypes.Int32), m.job.heldOut.Shape().Dim(0))
	carried := op.Carry(&total, &block, &blocks).AndEach(m.state.judged(), m.job.fixed)
	carried.While(func() *Node { return LessThan(block, blocks) }, func() {
		scores := m.problem.Score(m.scope(m.state.judged()), op.Pick(m.job.heldOut, block)) // [rows]
		total = Add(total, weightedSum(scores, op.Pick(m.job.heldOutWeights, block)))
		block = OnePlus(block)
	})
	return total
}

func (m *model) scope(weights []*Node) net.Scope {
	return bind.Scope(slices.Concat(m.trained, m.fixed), slices.Concat(weights, m.job.fixed))
}

func weightedSum(values, weights *Node) *Node {
	if !values.Shape().Equal(weights.Shape()) {
		exceptions.Panicf("a loss or score must have one value for each row, %s, not %s", weights.Shape(), values.Shape())
	}
	return ReduceAllSum(Mul(values, weights))
}

// allFinite looks at the sum, which one NaN or infinity spoils, since the Go backend tests elements one at a time.
func allFinite(all []*Node) *Node {
	sum := ScalarZero(all[0].Graph(), all[0].DType())
	for _, x := range all {
		sum = Add(sum, ReduceAllSum(x))
	}
	return IsFinite(sum)
}
