package dist

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// Normal takes a mean and a standard deviation.
func (o Outcome) Normal(mean, std any) *Node {
	a := o.with("Normal", mean, std)
	residual := Sub(a.node("outcome", o.value, anywhere), a.node("mean", mean, anywhere))
	sigma := a.node("standard deviation", std, positive)
	// What depends on σ alone is worked out first, since it is often one value for many rows.
	logPeak := AddScalar(Neg(Log(sigma)), -log2Pi/2)
	steepness := MulScalar(Reciprocal(Square(sigma)), 0.5)
	return Sub(logPeak, Mul(Square(residual), steepness))
}

// HalfNormal is the positive half of a Normal about 0.
func (o Outcome) HalfNormal(std any) *Node {
	x := o.with("half-Normal", std).node("outcome", o.value, nonNegative)
	return onHalfLine(x, AddScalar(LogProb(x).Normal(0, std), math.Ln2))
}

// LogNormal takes the mean and the standard deviation of the outcome's logarithm.
func (o Outcome) LogNormal(mean, std any) *Node {
	logX := Log(o.with("log-Normal", mean, std).node("outcome", o.value, positive))
	return Sub(LogProb(logX).Normal(mean, std), logX)
}

// StudentT takes degrees of freedom ν, a location and a scale.
func (o Outcome) StudentT(freedom, location, scale any) *Node {
	a := o.with("Student-t", freedom, location, scale)
	shape := MulScalar(a.node("degrees of freedom", freedom, positive), 0.5)
	z, logScale := o.standardised(a, location, scale)
	standard := StudentT{Mean: ConstAs(z, 0), Precision: Gamma{Shape: shape, Rate: shape}}
	return Sub(standard.LogProb(z), logScale)
}

// standardised is (x − location)/scale.
func (o Outcome) standardised(a arguments, location, scale any) (z, logScale *Node) {
	width := a.node("scale", scale, positive)
	residual := Sub(a.node("outcome", o.value, anywhere), a.node("location", location, anywhere))
	return Div(residual, width), Log(width)
}

// Cauchy has the density 1/(π·scale·(1 + z²)), where z = (x − location)/scale.
func (o Outcome) Cauchy(location, scale any) *Node {
	z, logScale := o.standardised(o.with("Cauchy", location, scale), location, scale)
	return Neg(Add(Log1p(Square(z)), AddScalar(logScale, math.Log(math.Pi))))
}

// HalfCauchy is the positive half of a Cauchy about 0.
func (o Outcome) HalfCauchy(scale any) *Node {
	x := o.with("half-Cauchy", scale).node("outcome", o.value, nonNegative)
	return onHalfLine(x, AddScalar(LogProb(x).Cauchy(0, scale), math.Ln2))
}

// Laplace has the density exp(−|z|)/(2·scale), where z = (x − location)/scale.
func (o Outcome) Laplace(location, scale any) *Node {
	z, logScale := o.standardised(o.with("Laplace", location, scale), location, scale)
	return Neg(Add(Abs(z), AddScalar(logScale, math.Ln2)))
}

// Exponential has the density rate·exp(−rate·x).
func (o Outcome) Exponential(rate any) *Node {
	a := o.with("exponential", rate)
	x, lambda := a.node("outcome", o.value, nonNegative), a.node("rate", rate, positive)
	return onHalfLine(x, Sub(Log(lambda), Mul(lambda, x)))
}

// Gamma has a density ∝ x^(shape−1)·exp(−rate·x).
func (o Outcome) Gamma(shape, rate any) *Node {
	a := o.with("Gamma", shape, rate)
	q := Gamma{Shape: a.node("shape", shape, positive), Rate: a.node("rate", rate, positive)}
	return q.LogProb(a.node("outcome", o.value, positive))
}

// InverseGamma has a density ∝ x^(−shape−1)·exp(−scale/x).
func (o Outcome) InverseGamma(shape, scale any) *Node {
	x := o.with("inverse Gamma", shape, scale).node("outcome", o.value, positive)
	return Sub(LogProb(Reciprocal(x)).Gamma(shape, scale), MulScalar(Log(x), 2))
}

// Beta has a density ∝ x^(alpha−1)·(1−x)^(beta−1).
func (o Outcome) Beta(alpha, beta any) *Node {
	a := o.with("Beta", alpha, beta)
	x := a.node("outcome", o.value, proportion)
	first, second := a.node("alpha", alpha, positive), a.node("beta", beta, positive)
	kernel := Add(Mul(MinusOne(first), Log(x)), Mul(MinusOne(second), Log1p(Neg(x))))
	return Sub(kernel, logBeta(first, second))
}

func logBeta(a, b *Node) *Node { return Sub(Add(Lgamma(a), Lgamma(b)), Lgamma(Add(a, b))) }

// Dirichlet takes k proportions [k, draws] that sum to 1, and one concentration or k. It gives [1, draws].
func (o Outcome) Dirichlet(concentration any) *Node {
	a := o.with("Dirichlet", concentration)
	x := a.node("outcome", o.value, proportion)
	alpha := Add(a.node("concentration", concentration, positive), ZerosLike(x))
	terms := Sub(Mul(MinusOne(alpha), Log(x)), Lgamma(alpha))
	return Add(ReduceAndKeep(terms, ReduceSum, 0), Lgamma(ReduceAndKeep(alpha, ReduceSum, 0)))
}

// NormalMixture takes the weights, means and standard deviations of k Normals, each [k, draws] or one for all.
// For n outcomes it gives [n, draws].
func (o Outcome) NormalMixture(weights, means, stds any) *Node {
	a := argumentsOf("Normal mixture", o.value, weights, means, stds)
	asMatrix := func(x *Node) *Node { return ExpandLeftToRank(x, 2) }
	perComponent := func(name string, value any, within support) *Node {
		return InsertAxes(asMatrix(a.node(name, value, within)), 1) // [k, 1, draws]
	}
	x := InsertAxes(asMatrix(a.node("outcome", o.value, anywhere)), 0) // [1, n, 1]
	mu, sigma := perComponent("mean", means, anywhere), perComponent("standard deviation", stds, positive)
	components := LogProb(x).Normal(mu, sigma) // [k, n, draws]
	return op.LogSumExp(Add(components, Log(perComponent("weight", weights, positive))))
}
