package train

import (
	"slices"

	"github.com/vv/vv/vvlib/internal/op"
)

// lane is one model's part in a call of the compiled graph. Its types name the graph's
// inputs and outputs: T is a node while the graph is built, and a tensor when it is called.
type lane[T any] struct {
	state carried[T]
	job   given[T]
	steps chunk[T]
	out   outcome[T]
}

func newLane[T any](p *phase) *lane[T] {
	perWeight := func() []T { return make([]T, len(p.trained)) }
	l := &lane[T]{
		state: carried[T]{weights: perWeight(), sums: perWeight(), squares: perWeight()},
		job:   given[T]{fixed: make([]T, len(p.fixed)), whitening: make([]T, len(p.whitened))},
	}
	if p.problem.Score != nil {
		l.state.best = perWeight()
	}
	if p.problem.Averaging > 0 {
		l.state.average = perWeight()
	}
	return l
}

func (l *lane[T]) inputs() []*T {
	return slices.Concat(l.state.fields(), l.job.fields(), l.steps.fields())
}

// whiteningInputs are those that a forward pass over the chunk's batches needs.
func (l *lane[T]) whiteningInputs() []*T {
	steps := &l.steps
	return append(op.Addresses(l.state.weights, l.job.fixed),
		&l.job.train, &steps.count, &steps.rows, &steps.extras, &steps.noise)
}

func (l *lane[T]) outputs() []*T { return append(l.state.fields(), l.out.fields()...) }

// carried passes from one call to the next. Its slices have an element for each trained weight.
type carried[T any] struct {
	weights       []T
	sums, squares []T // Adam's.
	best          []T // Nil for a problem with no score.
	average       []T // Nil for a problem that does not average.
	bestScore     T
	stale         T // Checks since the best.
}

func (c *carried[T]) fields() []*T {
	return append(op.Addresses(c.weights, c.sums, c.squares, c.best, c.average), &c.bestScore, &c.stale)
}

// judged are the weights that checks see.
func (c *carried[T]) judged() []T {
	if c.average != nil {
		return c.average
	}
	return c.weights
}

// given is what a call only reads.
type given[T any] struct {
	train              T // [rows, columns]
	fixed              []T
	whitening          []T // P of each whitened layer.
	heldOut            T   // [blocks, columns, rows]
	heldOutWeights     T   // [blocks, rows], summing to one
	minDelta, patience T
}

func (g *given[T]) fields() []*T { return append(g.own(), &g.train) }

// own leaves out the training rows, which jobs may share.
func (g *given[T]) own() []*T {
	return append(op.Addresses(g.fixed, g.whitening), &g.heldOut, &g.heldOutWeights, &g.minDelta, &g.patience)
}

// chunk describes the steps of one call.
type chunk[T any] struct {
	count         T // How many steps there are, of the capacity.
	rows, weights T // [capacity, batch]
	extras        T // [capacity, extras]
	noise         T // [capacity, draws], or on a GPU [capacity, keyWords]
	rates         T // [capacity, groups], corrected
	checks        T // [capacity]: whether a check follows the step
	pauses        T // [capacity]: the steps taken at the next check from this step on, or else count
}

func (c *chunk[T]) fields() []*T {
	return []*T{&c.count, &c.rows, &c.weights, &c.extras, &c.noise, &c.rates, &c.checks, &c.pauses}
}

// outcome is what one call reports.
type outcome[T any] struct {
	taken  T // Fewer steps than the chunk's count if training stopped early.
	scores T // [capacity], after each step that a check follows
	finite T
}

func (o *outcome[T]) fields() []*T { return []*T{&o.taken, &o.scores, &o.finite} }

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
