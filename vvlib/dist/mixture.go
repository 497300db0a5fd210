package dist

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// GammaMixture is a mixture over vectors: one of its K components explains all
// D dimensions.
type GammaMixture struct {
	Logits     *Node // [K, rows], unnormalised log weights; nil for equal weights
	Components Gamma // [D, K]
}

// MixtureKL estimates KL(q ‖ m) for q of shape [D, rows] with Shape ≥ 1, and
// returns [rows]. The entropy is exact, and the rule estimates the rest.
func (q Gamma) MixtureKL(m GammaMixture, rule Rule) *Node {
	logLambda := q.LogQuantile(rule.Z) // [n, D, rows]
	return Neg(Add(ReduceSum(q.Entropy(), 0), m.weightedLogProb(logLambda, rule.Weights)))
}

// weightedLogProb is Σₙ weights[n]·log m(λₙ), for log λ of shape [n, D, rows].
//
// A component's log density is linear in (log λ, λ, 1), so all K of them are
// one matrix product.
func (m GammaMixture) weightedLogProb(logLambda *Node, weights []float64) *Node {
	c := m.Components
	slopes := Concatenate([]*Node{MinusOne(c.Shape), Neg(c.Rate)}, 0) // [2D, K]
	offsets := ReduceAndKeep(c.logNormalizer(), ReduceSum, 0)         // [1, K]
	ones := OnesLike(Slice(logLambda, AxisRange(), AxisElem(0)))      // [n, 1, rows]
	sum := logSumExps{
		byComponent: Transpose(Concatenate([]*Node{slopes, offsets}, 0), 0, 1),
		slopes:      Concatenate([]*Node{slopes, OnesLike(offsets)}, 0),
		statistics:  Concatenate([]*Node{logLambda, Exp(logLambda), ones}, 1),
		logits:      m.Logits,
		weights:     ConstAs(logLambda, weights),
	}.sum()
	if m.Logits == nil {
		return AddScalar(sum, -math.Log(float64(slopes.Shape().Dim(1))))
	}
	return Sub(sum, op.LogSumExp(m.Logits))
}

// logSumExps is Σₙ weights[n]·log Σₖ exp(logits + byComponent·statistics[n]).
//
// This is most of a training step. It loops over the points, so that the one
// [K, rows] tensor of each stays in cache.
type logSumExps struct {
	byComponent *Node // [K, 2D+1]
	slopes      *Node // [2D+1, K]: its transpose, but for a last row of ones
	statistics  *Node // [n, 2D+1, rows]
	logits      *Node // [K, rows], or nil
	weights     *Node // [n]
}

func (l logSumExps) sum() *Node {
	inputs := []*Node{l.byComponent, l.statistics}
	if l.logits != nil {
		inputs = append(inputs, l.logits)
	}
	value := ZerosLike(Slice(op.At(l.statistics, 0), AxisElem(0))) // [1, rows]
	l.forEach(op.Carry(&value), func(p mixturePoint) {
		logSum := Add(p.top, Log(ReduceAndKeep(p.terms, ReduceSum, 0)))
		value = Add(value, Mul(logSum, p.weight))
	})
	return Squeeze(op.WithGradient(value, inputs, l.gradients), 0)
}

// gradients maps the cotangent v [1, rows] of the sum to those of byComponent, statistics and any logits.
func (l logSumExps) gradients(v *Node) []*Node {
	dComponents, dStatistics := ZerosLike(l.byComponent), ZerosLike(l.statistics)
	var dLogits *Node
	if l.logits != nil {
		dLogits = ZerosLike(l.logits)
	}
	slopes := l.slopes
	l.forEach(op.Carry(&dComponents, &dStatistics, &dLogits, &v, &slopes), func(p mixturePoint) {
		weightedSlopes := op.MatProduct(slopes, p.terms) // [2D+1, rows]
		// The row of ones gives the sum that turns terms into responsibilities.
		total := Slice(weightedSlopes, AxisElem(-1))
		scale := Mul(Div(v, total), p.weight) // [1, rows]
		dComponents = Add(dComponents, op.OuterSum(p.terms, Mul(p.statistics, scale)))
		dStatistics = op.Put(dStatistics, p.index, Mul(weightedSlopes, scale))
		if dLogits != nil {
			dLogits = Add(dLogits, Mul(p.terms, scale))
		}
	})
	return []*Node{dComponents, dStatistics, dLogits}
}

// mixturePoint is one of the n points, as the loop sees it.
type mixturePoint struct {
	index, weight *Node // Scalars.
	statistics    *Node // [2D+1, rows]
	top           *Node // The largest joint log density, [1, rows].
	terms         *Node // exp(joint − top), [K, rows]
}

// forEach visits the points in a compiled loop. carried holds the variables that visit uses.
func (l logSumExps) forEach(carried op.Carried, visit func(mixturePoint)) {
	carried.And(&l.byComponent, &l.logits).Repeat(l.weights.Shape().Dim(0), func(n *Node) {
		p := mixturePoint{index: n, weight: op.Pick(l.weights, n), statistics: op.Pick(l.statistics, n)}
		joint := op.MatProduct(l.byComponent, p.statistics) // [K, rows]
		if l.logits != nil {
			joint = Add(joint, l.logits)
		}
		p.top = ReduceAndKeep(joint, ReduceMax, 0)
		p.terms = Exp(Sub(joint, p.top))
		visit(p)
	})
}
