package infer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/internal/random"
)

const (
	posteriorBlock = 256
	// maxDraws is the most that Sample and Evaluate take.
	maxDraws = 10_000_000
)

// Posterior is a fitted family. It is safe for concurrent use.
type Posterior struct {
	graph *batched.Graph
	seed  uint64
}

func (p *Posterior) each(ctx context.Context, n int, rng *rand.Rand, visit func(z, logs []float32)) error {
	if n < 1 || n > maxDraws {
		return fmt.Errorf("the number of draws must be from 1 to %d, not %d", maxDraws, n)
	}
	stream := func(int) *rand.Rand { return rng }
	return p.graph.Each(ctx, make([]float32, n), stream, func(_ int, outputs [][]float32, _ *rand.Rand) {
		visit(outputs[0], outputs[1])
	})
}

// Sample returns n draws of z. After a fit with Importance above 1, q is only a
// proposal, and wider than the posterior.
func (p *Posterior) Sample(ctx context.Context, n int, seed uint64) (draws [][]float64, err error) {
	err = p.each(ctx, n, random.Stream(seed, "samples"), func(z, _ []float32) {
		draw := make([]float64, len(z))
		for i, v := range z {
			draw[i] = float64(v)
		}
		draws = append(draws, draw)
	})
	return draws, err
}

// Evidence is what draws from a posterior say about log p(x).
type Evidence struct {
	Draws int
	// Bound is the mean log weight, which lies below log p(x), and BoundSE its standard error.
	Bound, BoundSE float64
	// Estimate is the log of the mean weight. It too is low on average, and rises to log p(x) with the draws.
	Estimate float64
	// ESS is (Σw)²/Σw². A high one proves little: q may fit one mode well and miss another.
	ESS float64
	// Auxiliary is what the auxiliary model gains, in nats. A VGP at 0 has collapsed to mean-field.
	Auxiliary float64
}

func (e Evidence) String() string {
	return fmt.Sprintf("bound %.3f ± %.3f; estimate %.3f from %d draws, worth %.0f",
		e.Bound, e.BoundSE, e.Estimate, e.Draws, e.ESS)
}

// evidenceOf summarises log importance weights.
func evidenceOf(logWeights []float64) Evidence {
	n, total := float64(len(logWeights)), floats.LogSumExp(logWeights)
	mean, std := stat.MeanStdDev(logWeights, nil)
	squares := floats.LogSumExp(floats.ScaleTo(make([]float64, len(logWeights)), 2, logWeights))
	return Evidence{
		Draws: len(logWeights), Bound: mean, BoundSE: std / math.Sqrt(n),
		Estimate: total - math.Log(n), ESS: math.Exp(2*total - squares),
	}
}

// Evaluate measures the fit on n fresh draws.
func (p *Posterior) Evaluate(ctx context.Context, n int) (Evidence, error) {
	var logWeights []float64
	var unsound error
	auxiliary := 0.0
	err := p.each(ctx, n, random.Stream(p.seed, "evidence"), func(z, logs []float32) {
		if logJoint := float64(logs[0]); unsound == nil && (math.IsNaN(logJoint) || math.IsInf(logJoint, 0)) {
			unsound = fmt.Errorf("the log density is %g at z = %.3g; it must be finite everywhere, "+
				"so transform a bounded variable to the whole line", logJoint, z[:min(len(z), 8)])
		}
		logWeights = append(logWeights, float64(logs[0])-float64(logs[1]))
		auxiliary += float64(logs[2])
	})
	if err != nil || unsound != nil {
		return Evidence{}, cmp.Or(err, unsound)
	}
	e := evidenceOf(logWeights)
	e.Auxiliary = auxiliary / float64(n)
	return e, nil
}
