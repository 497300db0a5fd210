package train

import (
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// One call of the compiled graph runs a chunk of steps, checks included, since
// a step of a small network takes less time than a call does. A chunk is cut
// into stretches, and each stretch but the last ends with a check.
//
// The types below name the graph's inputs and outputs. T is a node while the
// graph is built and a tensor when it is called.

// carried passes from one call to the next.
type carried[T any] struct {
	weights, mean, square, best []T // One for each trained weight.
	average                     []T // The same if the problem averages, and otherwise none.
	bestScore                   T
	stale                       T // Checks since the best.
}

func newCarried[T any](p *phase) *carried[T] {
	weights := len(p.trained)
	c := &carried[T]{
		weights: make([]T, weights), mean: make([]T, weights), square: make([]T, weights), best: make([]T, weights),
	}
	if p.problem.Averaging > 0 {
		c.average = make([]T, weights)
	}
	return c
}

// judged are the weights that checks see.
func (c *carried[T]) judged() []T {
	if c.average != nil {
		return c.average
	}
	return c.weights
}

func (c *carried[T]) fields() []*T {
	return append(op.Addresses(c.weights, c.mean, c.square, c.best, c.average), &c.bestScore, &c.stale)
}

// given stays the same throughout a job.
type given[T any] struct {
	fixed              []T
	train              T // [rows, columns]
	heldOut            T // [blocks, columns, rows]
	heldOutWeights     T // [blocks, rows], summing to one
	minDelta, patience T
}

func (g *given[T]) fields() []*T {
	return append(op.Addresses(g.fixed), &g.train, &g.heldOut, &g.heldOutWeights, &g.minDelta, &g.patience)
}

// chunk describes the steps of one call.
type chunk[T any] struct {
	rows, weights, extras, noise, adam T // [capacity, …]
	ends                               T // [capacity]: the step before which each stretch ends
	stretches, checks                  T
}

func (c *chunk[T]) fields() []*T {
	return []*T{&c.rows, &c.weights, &c.extras, &c.noise, &c.adam, &c.ends, &c.stretches, &c.checks}
}

// outcome is what one call reports.
type outcome[T any] struct {
	stretches T // How many ran.
	scores    T // [capacity]
	finite    T
}

func (o *outcome[T]) fields() []*T { return []*T{&o.stretches, &o.scores, &o.finite} }

func assign[T any](fields []*T, values []T) {
	for i, field := range fields {
		*field = values[i]
	}
}

func collect[T any](fields []*T) []T {
	values := make([]T, len(fields))
	for i, field := range fields {
		values[i] = *field
	}
	return values
}

// chunkGraph builds one call.
func (p *phase) chunkGraph(inputs []*Node) []*Node {
	state := newCarried[*Node](p)
	job := &given[*Node]{fixed: make([]*Node, len(p.fixed))}
	var steps chunk[*Node]
	assign(slices.Concat(state.fields(), job.fields(), steps.fields()), inputs)

	t := ZerosLike(steps.stretches)
	out := outcome[*Node]{stretches: t, scores: ZerosLike(ConvertDType(steps.ends, state.bestScore.DType()))}
	op.Carry(state.fields()...).AndEach(job.fixed).And(&job.minDelta, &t, &out.stretches, &out.scores).While(func() *Node {
		return LogicalAnd(LessThan(out.stretches, steps.stretches), LessThan(state.stale, job.patience))
	}, func() {
		end := op.Pick(steps.ends, out.stretches)
		// The loop carries each batch in. Otherwise XLA fuses its transposition
		// into the loss, which then runs as scalar code.
		batch := func() *Node { return Transpose(Gather(job.train, InsertAxes(op.Pick(steps.rows, t), -1)), 0, 1) }
		rows := batch()
		op.Carry(&t, &rows).AndEach(state.weights, state.mean, state.square, state.average, job.fixed).While(func() *Node {
			return LessThan(t, end)
		}, func() {
			p.step(state, job, steps, t, rows)
			t = OnePlus(t)
			rows = batch() // Gather clamps an index past the last step.
		})
		if p.problem.Score != nil {
			isCheck := LessThan(out.stretches, steps.checks)
			score := p.score(state, job, isCheck)
			out.scores = op.Put(out.scores, out.stretches, score)
			keepBest(state, score, job.minDelta, isCheck)
		}
		out.stretches = OnePlus(out.stretches)
	})

	out.finite = Const(t.Graph(), true)
	for _, w := range slices.Concat(state.weights, state.square) {
		out.finite = LogicalAnd(out.finite, LogicalAll(IsFinite(w)))
	}
	return collect(append(state.fields(), out.fields()...))
}

func (p *phase) step(state *carried[*Node], job *given[*Node], steps chunk[*Node], t, rows *Node) {
	batch := &Batch{Rows: rows, Extras: op.Pick(steps.extras, t), Noise: op.Pick(steps.noise, t)}
	running := map[string]*Node{}
	losses := p.problem.Loss(p.scope(state.weights, job).Training(running), batch)
	gradients := autodiff.Gradient(weightedSum(losses, op.Pick(steps.weights, t)), state.weights...)
	p.problem.clip(gradients)
	adam := op.Pick(steps.adam, t)
	for i, gradient := range gradients {
		if next, ok := running[p.trained[i].Name]; ok {
			state.weights[i] = next
			continue
		}
		state.weights[i], state.mean[i], state.square[i] = p.problem.adamUpdate(
			state.weights[i], state.mean[i], state.square[i], gradient, op.At(adam, p.groupOf[i]))
	}
	for i, average := range state.average {
		state.average[i] = Add(average, MulScalar(Sub(state.weights[i], average), p.problem.Averaging))
	}
}

// score is the mean over the held-out rows if isCheck, and otherwise costs nothing.
func (p *phase) score(state *carried[*Node], job *given[*Node], isCheck *Node) *Node {
	total, block := ZerosLike(state.bestScore), ZerosLike(state.stale)
	blocks := MulScalar(ConvertDType(isCheck, block.DType()), job.heldOut.Shape().Dim(0))
	op.Carry(&total, &block, &blocks).AndEach(state.judged(), job.fixed).While(func() *Node {
		return LessThan(block, blocks)
	}, func() {
		scores := p.problem.Score(p.scope(state.judged(), job), op.Pick(job.heldOut, block))
		total, block = Add(total, weightedSum(scores, op.Pick(job.heldOutWeights, block))), OnePlus(block)
	})
	return total
}

func (p *phase) scope(weights []*Node, job *given[*Node]) net.Scope {
	return bind.Scope(slices.Concat(p.trained, p.fixed), slices.Concat(weights, job.fixed))
}

// keepBest records a check, if isCheck. A NaN score never improves.
func keepBest(state *carried[*Node], score, minDelta, isCheck *Node) {
	improved := LogicalAnd(isCheck, GreaterThan(score, Add(state.bestScore, minDelta)))
	for i, w := range state.judged() {
		state.best[i] = Where(improved, w, state.best[i])
	}
	state.bestScore = Where(improved, score, state.bestScore)
	state.stale = Where(improved, ZerosLike(state.stale), Add(state.stale, ConvertDType(isCheck, state.stale.DType())))
}

func weightedSum(values, weights *Node) *Node {
	if !values.Shape().Equal(weights.Shape()) {
		exceptions.Panicf("a loss or score must have one value for each row, %s, not %s", weights.Shape(), values.Shape())
	}
	return ReduceAllSum(Mul(values, weights))
}
