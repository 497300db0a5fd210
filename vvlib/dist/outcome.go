package dist

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/op"
)

// Outcome is a value whose methods give its log density, or log probability, under the usual distributions.
//
// The outcome and each argument is a node, a number, or a slice of numbers or of booleans, which counts as
// a column [n, 1]. At least one must be a node. They broadcast, and the result has a value for each element.
// Data that a distribution cannot take, such as a negative count, is an error that gives its index.
type Outcome struct{ value any }

// LogProb begins a log density. What Stan writes as y ~ normal(μ, σ) is
//
//	dist.LogProb(y).Normal(mu, sigma)
func LogProb(outcome any) Outcome { return Outcome{outcome} }

// support is the set that an argument must lie in.
type support struct {
	description string
	has         func(x float64) bool
}

var (
	anywhere    = support{"a number", func(float64) bool { return true }}
	positive    = support{"above 0", func(x float64) bool { return x > 0 }}
	nonNegative = support{"0 or more", func(x float64) bool { return x >= 0 }}
	proportion  = support{"between 0 and 1", func(x float64) bool { return 0 < x && x < 1 }}
	binary      = support{"0 or 1", func(x float64) bool { return x == 0 || x == 1 }}
	whole       = support{"a count", func(x float64) bool { return x >= 0 && x == math.Floor(x) }}
)

// arguments turns those of one distribution into nodes of one rank.
type arguments struct {
	distribution string
	like         *Node // The argument of the highest rank.
}

// with takes parameters that broadcast against the outcome.
func (o Outcome) with(distribution string, parameters ...any) arguments {
	values := append(parameters, o.value)
	a := argumentsOf(distribution, values...)
	var lengths []int
	for _, value := range values {
		x := a.node("outcome or an argument", value, anywhere)
		if x.Rank() == 2 && x.Shape().Dim(0) > 1 {
			lengths = append(lengths, x.Shape().Dim(0))
		}
	}
	if len(lengths) > 0 && slices.Min(lengths) != slices.Max(lengths) {
		exceptions.Panicf("the arguments and the outcome of the %s must have one length, not %v", distribution, lengths)
	}
	return a
}

func argumentsOf(distribution string, values ...any) arguments {
	a := arguments{distribution: distribution}
	for _, value := range values {
		if node, ok := value.(*Node); ok && (a.like == nil || node.Rank() > a.like.Rank()) {
			a.like = node
		}
	}
	if a.like == nil {
		exceptions.Panicf("the %s depends on no parameter: its outcome or an argument must be a node", distribution)
	}
	return a
}

func isNode(value any) bool {
	_, ok := value.(*Node)
	return ok
}

// node checks plain data against its support.
func (a arguments) node(name string, value any, within support) *Node {
	x, ok := value.(*Node)
	if !ok {
		what := "the " + name + " of the " + a.distribution
		numbers := op.Numbers(what, value)
		if i := slices.IndexFunc(numbers, func(x float64) bool { return !within.has(x) }); i >= 0 {
			exceptions.Panicf("%s must be %s, and is %g at index %d", what, within.description, numbers[i], i)
		}
		if len(numbers) == 1 {
			return ConstAs(a.like, numbers[0])
		}
		x = op.Column(a.like, numbers)
	}
	if x.Rank() > 0 && x.Rank() < a.like.Rank() {
		x = ExpandLeftToRank(x, a.like.Rank())
	}
	return x
}

// onHalfLine makes a log density NaN below 0, so that a parameter which should have been
// declared positive is an error. Densities that take a logarithm do so by themselves.
func onHalfLine(x, logProb *Node) *Node {
	return Add(logProb, Where(IsNegative(x), ConstAs(x, math.NaN()), ConstAs(x, 0)))
}
