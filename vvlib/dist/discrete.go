package dist

import (
	"fmt"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/op"
)

// softplus is log(1 + eˣ).
func softplus(x *Node) *Node {
	return op.WithSlope(activation.Softplus(x), x, func() *Node { return Sigmoid(x) })
}

// BernoulliLogit takes the log odds that the outcome is 1, or true.
func (o Outcome) BernoulliLogit(logit any) *Node {
	a := o.with("Bernoulli", logit)
	againstOutcome := OneMinus(MulScalar(a.node("outcome", o.value, binary), 2)) // −1 for a 1, and 1 for a 0.
	return Neg(softplus(Mul(againstOutcome, a.node("logit", logit, anywhere))))
}

// BinomialLogit takes the number of trials, and the log odds that each succeeds.
func (o Outcome) BinomialLogit(trials, logit any) *Node {
	a := o.with("binomial", trials, logit)
	successes, n := a.node("outcome", o.value, whole), a.node("number of trials", trials, whole)
	checkSuccesses(o.value, trials)
	failures := Sub(n, successes)
	eta := a.node("logit", logit, anywhere)
	// C(n, k) = 1/((n + 1)·B(k + 1, n − k + 1))
	logChoices := Neg(Add(Log1p(n), logBeta(OnePlus(successes), OnePlus(failures))))
	kernel := Sub(Mul(successes, eta), Mul(n, softplus(eta)))
	return Add(logChoices, kernel)
}

// checkSuccesses holds plain data to no more successes than trials.
func checkSuccesses(successes, trials any) {
	if isNode(successes) || isNode(trials) {
		return
	}
	ks, ns := op.Numbers("the outcome", successes), op.Numbers("the trials", trials)
	for i := range max(len(ks), len(ns)) {
		if k, n := ks[i%len(ks)], ns[i%len(ns)]; k > n {
			exceptions.Panicf("the binomial has %g successes in %g trials at index %d", k, n, i)
		}
	}
}

// PoissonLog takes the logarithm of the mean.
func (o Outcome) PoissonLog(logMean any) *Node {
	a := o.with("Poisson", logMean)
	count, eta := a.node("outcome", o.value, whole), a.node("log mean", logMean, anywhere)
	return Sub(Sub(Mul(count, eta), Exp(eta)), Lgamma(OnePlus(count)))
}

// NegativeBinomialLog takes the logarithm of the mean μ, and a concentration φ. The variance is μ + μ²/φ.
func (o Outcome) NegativeBinomialLog(logMean, concentration any) *Node {
	a := o.with("negative binomial", logMean, concentration)
	count, phi := a.node("outcome", o.value, whole), a.node("concentration", concentration, positive)
	logOdds := Sub(a.node("log mean", logMean, anywhere), Log(phi)) // log μ/φ
	total := Add(count, phi)
	logChoices := Sub(Lgamma(total), Add(Lgamma(phi), Lgamma(OnePlus(count))))
	kernel := Sub(Mul(count, logOdds), Mul(total, softplus(logOdds)))
	return Add(logChoices, kernel)
}

// CategoricalLogit takes unnormalised log probabilities of k classes: [k, draws] for all of the n outcomes,
// or [k, n, draws] for each. Classes count from 0. It gives [n, draws].
func (o Outcome) CategoricalLogit(logits *Node) *Node {
	if logits.Rank() == 2 {
		logits = InsertAxes(logits, 1)
	}
	if logits.Rank() != 3 {
		exceptions.Panicf("the logits of the categorical must be [k, draws] or [k, n, draws], not %s", logits.Shape())
	}
	k := logits.Shape().Dim(0)
	isClass := support{
		description: fmt.Sprintf("a class from 0 to %d", k-1),
		has:         func(x float64) bool { return whole.has(x) && x < float64(k) },
	}
	classes := Reshape(argumentsOf("categorical", logits).node("outcome", o.value, isClass), -1) // [n]
	oneHot := OneHot(ConvertDType(classes, dtypes.Int32), k, logits.DType())                     // [n, k]
	chosen := ReduceSum(Mul(logits, InsertAxes(Transpose(oneHot, 0, 1), -1)), 0)
	return Sub(chosen, op.LogSumExp(logits))
}
