package train

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
)

// The inputs x of a dense layer are strongly correlated. A few directions then limit the learning rate, and
// all the others learn slowly. Under Problem.Whiten, Adam gets the layer's gradient G as G·P, where
//
//	P = (C/c + δ·I)^(−½)      C = E[x·xᵀ], and c is the mean of its diagonal
//
// P is positive definite, so the objective and its optima stay as they are.
const (
	whiteningDamping = 0.01 // δ
	whiteningRows    = 1024 // The rows from which C is estimated.
	whiteningEvery   = 128  // Steps between estimates, once training has settled.
	// widestWhitened is the most inputs of a whitened layer, since P takes their cube in time. A wider
	// one cannot bear the rate of the others, and has widePace of it. For a layer on pixels that does as well.
	widestWhitened, widePace = 600, 0.3
)

// nextWhitening is the first step after t before which P is estimated anew.
// The gaps start short and double, since the layers change fastest at first.
func nextWhitening(t int) int {
	const first = 16
	if t < whiteningEvery {
		return max(first, 1<<bits.Len(uint(t)))
	}
	return (t/whiteningEvery + 1) * whiteningEvery
}

// planWhitening sorts the trained weights that are among the named dense layers into the whitened and the wide.
func (p *phase) planWhitening(layers map[string]bool) {
	p.isWide = make([]bool, len(p.trained))
	for i, spec := range p.trained {
		switch {
		case !p.problem.Whiten || !layers[spec.Name]:
		case spec.Dims[1]-1 > widestWhitened:
			p.isWide[i] = true
		default:
			p.whitened = append(p.whitened, spec)
		}
	}
}

// whitenedIndex is the layer's place among the whitened ones, or −1.
func (p *phase) whitenedIndex(layer string) int {
	return slices.IndexFunc(p.whitened, func(spec bind.Spec) bool { return spec.Name == layer })
}

// whiteningOf is the net.Whitening of a step.
func (m *model) whiteningOf(layer string, _ *Node) *Node {
	if i := m.whitenedIndex(layer); i >= 0 {
		return m.job.whitening[i]
	}
	return nil
}

// watched is the scope of a training step that only shows the inputs of its dense layers.
func watched(s net.Scope, watch func(layer string, inputs *Node)) net.Scope {
	return s.Training(map[string]*Node{}).Whitened(func(layer string, inputs *Node) *Node {
		watch(layer, inputs)
		return nil
	})
}

// whiteningGraph gives each layer's P from the batches of a chunk. It takes a lane's whiteningInputs.
func (p *phase) whiteningGraph(inputs []*Node) []*Node {
	m := &model{phase: p, lane: newLane[*Node](p)}
	assign(m.whiteningInputs(), inputs)
	sums := make([]*Node, len(p.whitened)) // Of x·xᵀ, [inputs+1, inputs+1].
	for i, layer := range p.whitened {
		sums[i] = BroadcastToDims(ScalarZero(m.job.train.Graph(), m.job.train.DType()), layer.Dims[1], layer.Dims[1])
	}
	watch := func(layer string, x *Node) {
		if i := p.whitenedIndex(layer); i >= 0 {
			sums[i] = Add(sums[i], op.SecondMoments(x))
		}
	}
	t := ZerosLike(m.steps.count)
	carried := op.Carry(&t, &m.steps.count).AndEach(sums, m.state.weights, m.job.fixed)
	carried.While(func() *Node { return LessThan(t, m.steps.count) }, func() {
		m.rows = m.batch(t)
		p.problem.Loss(watched(m.scope(m.state.weights), watch), m.seenAt(t))
		t = OnePlus(t)
	})
	for i, sum := range sums {
		sums[i] = dampedInverseRoot(sum)
	}
	return sums
}

// dampedInverseRoot is P for any multiple of C, to within a tenth in each direction. GoMLX has no
// eigenvectors, so this is the coupled Newton–Schulz iteration, with a scale a that speeds it up:
//
//	T = a·(3I − a²·Z·Y)/2      Y ← Y·T      Z ← T·Z      a² = 3/(1 + l + l²)
//
// Y starts as a matrix A with eigenvalues in [l², 1], and Z goes from I to A^(−½). Each round raises l.
func dampedInverseRoot(moments *Node) *Node {
	const nearEnough = 0.9
	n := moments.Shape().Dim(0)
	identity := DiagonalWithValue(ConstAs(moments, 1), n)
	meanSquare := DivScalar(ReduceAllSum(Mul(moments, identity)), n) // Never 0: the biases' input is 1.
	damped := Add(Div(moments, meanSquare), MulScalar(identity, whiteningDamping))
	trace := float64(n) * (1 + whiteningDamping)

	var scales []float32
	for l := math.Sqrt(whiteningDamping / trace); l < nearEnough; {
		a := math.Sqrt(3 / (1 + l + l*l))
		scales = append(scales, float32(a))
		l = a * l * (3 - a*a*l*l) / 2
	}
	y, z, each := DivScalar(damped, trace), identity, Const(moments.Graph(), scales)
	op.Carry(&y, &z, &identity, &each).Repeat(len(scales), func(round *Node) {
		a := op.Pick(each, round)
		t := Mul(Sub(MulScalar(identity, 3), Mul(op.MatProduct(z, y), Square(a))), MulScalar(a, 0.5))
		y, z = op.MatProduct(y, t), op.MatProduct(t, z)
	})
	return DivScalar(z, math.Sqrt(trace))
}

// whitenIfDue estimates P at the steps that call for it, and returns how many steps may follow.
// The estimate has rows and noise of its own, so the steps see the same ones with or without it.
func (r *run) whitenIfDue() (steps int) {
	t := r.at.Report.Steps
	if len(r.whitened) == 0 {
		return never
	}
	if t == 0 || nextWhitening(t-1) == t {
		r.whiten(random.Stream(r.job.Seed+uint64(t), "whitening"))
	}
	return nextWhitening(t) - t
}

func (r *run) whiten(rng *rand.Rand) {
	batches := min(r.capacity(), (whiteningRows-1)/r.problem.BatchRows+1)
	sample := newFeed(r.phase, func(_ int, step *Step) {
		for i := range step.Rows {
			step.Rows[i] = int32(rng.IntN(r.job.Train.Len()))
		}
	})
	l := *r.lane
	l.steps = sample.next(0, batches, nil, rng)
	defer bind.Release(collect(l.steps.fields()))
	var arguments []any
	for _, input := range l.whiteningInputs() {
		arguments = append(arguments, *input)
	}
	matrices := r.whitener.MustCall(arguments...)
	bind.Release(r.lane.job.whitening)
	r.lane.job.whitening = matrices
}

// savedWhitening is what a checkpoint holds of the layers' P, or zeros before the first step.
func (p *phase) savedWhitening(saved net.Weights) (matrices []*tensors.Tensor) {
	for _, spec := range p.whitened {
		matrix, ok := saved[spec.Name]
		if !ok {
			matrix = net.NewArray(spec.Dims[1], spec.Dims[1])
		}
		matrices = append(matrices, bind.Tensor(p.device, matrix.Values, matrix.Dims...))
	}
	return matrices
}
