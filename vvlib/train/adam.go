package train

import (
	"cmp"
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// Adam (Kingma and Ba, 2015) keeps running means m and v of the gradient g and of its square:
//
//	m ← β₁·m + (1−β₁)·g      v ← β₂·v + (1−β₂)·g²      w ← w − rate·m/(√v + ε)
//
// Here they are kept as the sums m/(1−β₁) and v/(1−β₂), which saves two passes over the weights.
const (
	beta1        = 0.9
	defaultBeta2 = 0.999
)

func (p Problem) beta2() float64 { return cmp.Or(p.Beta2, defaultBeta2) }

// correctedRate is the learning rate of the nth update, with Adam's correction for moments that start at zero.
func (p Problem) correctedRate(rate float64, n int) float64 {
	return rate * math.Sqrt(1-math.Pow(p.beta2(), float64(n))) / (1 - math.Pow(beta1, float64(n)))
}

// adamStep holds the scalars of one update of one group of weights.
type adamStep struct {
	scale              *Node // Of the gradient; nil means 1.
	beta1, beta2, size *Node
	kept               *Node // The share of each weight that decay leaves; nil means all.
	epsilon            float64
	looksAhead         bool
}

// adamStep takes the corrected rate. Where that is 0 the step changes nothing, so long as the gradient is 0 too.
func (p Problem) adamStep(rate *Node) adamStep {
	isIdle := Equal(rate, ZerosLike(rate))
	unlessIdle := func(value float64) *Node { return Where(isIdle, OnesLike(rate), ConstAs(rate, value)) }
	rootShare := math.Sqrt(1 - p.beta2())
	step := adamStep{
		beta1:   unlessIdle(beta1),
		beta2:   unlessIdle(p.beta2()),
		size:    MulScalar(rate, (1-beta1)/rootShare),
		epsilon: p.Epsilon / rootShare,

		looksAhead: p.Nesterov,
	}
	if len(p.Groups) > 1 { // The rows of a step in which no group moves have no weight already.
		step.scale = Where(isIdle, ZerosLike(rate), OnesLike(rate))
	}
	if p.Decay > 0 {
		step.kept = OneMinus(MulScalar(rate, p.Decay))
	}
	return step
}

// adamSteps has a step for each group, from their rates [groups]. It also clips the gradients as the problem asks.
func (p Problem) adamSteps(rates *Node, gradients []*Node) []adamStep {
	steps := make([]adamStep, len(p.Groups))
	for group := range steps {
		steps[group] = p.adamStep(op.At(rates, group))
	}
	if p.ClipValue > 0 {
		for i, gradient := range gradients {
			gradients[i] = ClipScalar(gradient, -p.ClipValue, p.ClipValue)
		}
	}
	if p.ClipNorm > 0 {
		squaredNorm := ScalarZero(rates.Graph(), rates.DType())
		for _, gradient := range gradients {
			squaredNorm = Add(squaredNorm, ReduceAllSum(Square(gradient)))
		}
		shrink := MinScalar(MulScalar(Rsqrt(squaredNorm), p.ClipNorm), 1)
		for group, step := range steps {
			steps[group].scale = scaled(shrink, step.scale)
		}
	}
	return steps
}

func (a adamStep) apply(weight, sum, squares, gradient *Node) (nextWeight, nextSum, nextSquares *Node) {
	gradient = scaled(gradient, a.scale)
	sum = Add(Mul(sum, a.beta1), gradient)
	squares = Add(Mul(squares, a.beta2), Square(gradient))
	momentum := sum
	if a.looksAhead { // The sum as it would be after one more step with this gradient.
		momentum = Add(Mul(sum, a.beta1), gradient)
	}
	direction := Div(momentum, AddScalar(Sqrt(squares), a.epsilon))
	return Sub(scaled(weight, a.kept), Mul(direction, a.size)), sum, squares
}

// scaled is x times a factor, where nil stands for 1 and costs nothing.
func scaled(x, factor *Node) *Node {
	if factor == nil {
		return x
	}
	return Mul(x, factor)
}
