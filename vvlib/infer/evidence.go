package infer

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/frame"
	"github.com/vv/vv/vvlib/internal/psis"
)

const (
	// verdictDraws is how many draws judge a fit.
	verdictDraws = 4096
	// leastShare is the least share of their number that draws may be worth, whatever their Pareto-k.
	leastShare = 0.05
	// missedNats is how far a family's estimate may lie below a known bound: about a tenth of the mass.
	missedNats = 0.1
)

// Evidence is what weighted draws say about log p(x), and about the fit that made them.
// The weight of a draw is p(x, z)/q(z).
type Evidence struct {
	Draws int
	// Bound is the mean log weight, which lies below log p(x), and BoundSE its standard error.
	Bound, BoundSE float64
	// Estimate is the log of the mean weight. It too is low on average, and rises to log p(x) with the draws.
	Estimate float64
	// ESS is (Σw)²/Σw², the number of independent draws that these are worth.
	ESS float64
	// Auxiliary is what the auxiliary model gains, in nats. A VGP at 0 has collapsed to mean-field.
	Auxiliary float64
	// ParetoK is the shape of the weights' tail (Vehtari et al., 2024). Up to 0.7, weighting corrects q.
	// Above that, q misses too much of the posterior. No weights can tell of a mode that was never found.
	ParetoK float64
	// Doubt says why the fit is not to be trusted. It is empty if the fit passes.
	Doubt string
}

// Trusted says whether the fit passes its check.
func (e Evidence) Trusted() bool { return e.Draws > 0 && e.Doubt == "" }

func (e Evidence) String() string {
	verdict := "trusted"
	if !e.Trusted() {
		verdict = "not trusted: " + e.Doubt
	}
	return fmt.Sprintf("bound %.3f ± %.3f; estimate %.3f from %d draws, worth %.0f; Pareto-k %.2f; %s",
		e.Bound, e.BoundSE, e.Estimate, e.Draws, e.ESS, e.ParetoK, verdict)
}

// passesStrictly leaves no room for a high Pareto-k, even among even weights.
func (e Evidence) passesStrictly() bool { return e.Trusted() && e.ParetoK <= psis.Limit(e.Draws) }

// isEven says that no weight among many stands out. Pareto-k measures the shape of their tail and not its size,
// so it can be high for a fit that is all but exact.
func isEven(logWeights []float64, logMean float64) bool {
	const many, largest = 1000, 3 // Times the mean weight.
	return len(logWeights) >= many && floats.Max(logWeights) < logMean+math.Log(largest)
}

// share is what one draw is worth.
func (e Evidence) share() float64 { return e.ESS / float64(e.Draws) }

// evidenceOf summarises log importance weights.
func evidenceOf(logWeights []float64) Evidence {
	n := len(logWeights)
	logSum := floats.LogSumExp(logWeights)
	logSumOfSquares := floats.LogSumExp(floats.ScaleTo(make([]float64, n), 2, logWeights))
	e := Evidence{
		Draws:    n,
		Bound:    stat.Mean(logWeights, nil),
		BoundSE:  frame.Spread(logWeights) / math.Sqrt(float64(n)),
		Estimate: logSum - math.Log(float64(n)),
		ESS:      math.Exp(2*logSum - logSumOfSquares),
	}
	_, e.ParetoK = psis.Smooth(logWeights)
	switch limit := psis.Limit(n); {
	case !(e.ParetoK <= limit) && !isEven(logWeights, e.Estimate):
		e.Doubt = fmt.Sprintf("Pareto-k is %.2f, above %.2f, so the draws miss part of the posterior", e.ParetoK, limit)
	case !(e.share() >= leastShare):
		e.Doubt = fmt.Sprintf("%d draws are worth only %.0f", n, e.ESS)
	}
	return e
}
