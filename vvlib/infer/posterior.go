package infer

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/anneal"
	"github.com/vv/vv/vvlib/internal/frame"
	"github.com/vv/vv/vvlib/internal/psis"
	"github.com/vv/vv/vvlib/internal/random"
)

// maxDraws is the most that Draws, Sample and Evaluate take.
const maxDraws = 10_000_000

// weighted is draws with their log importance weights.
type weighted struct {
	z          *mat.Dense // [dims, draws]
	logWeights []float64
	auxiliary  float64 // The sum of what an auxiliary model gains.
}

// proposal makes n independent draws.
type proposal func(ctx context.Context, n int, rng *rand.Rand) (weighted, error)

// source gives draws [dims, n] of equal weight, for an n of its own choice. wanted is how many are still needed.
type source func(wanted int) (*mat.Dense, error)

// Posterior is a fit, with its verdict. It is safe for concurrent use.
type Posterior struct {
	shape   frame.Shape // The coordinates that propose draws in.
	propose proposal
	verdict Evidence
	method  string
	modes   int // How many the search found.
	named   quantities
	seed    uint64

	leastEvidence float64            // A lower bound on log p(x) from elsewhere, or −Inf.
	corrected     bool               // Whether Sample resamples too.
	population    *anneal.Population // Nil but for an annealed fit.
}

// Verdict is the check that the fit made of itself.
func (p *Posterior) Verdict() Evidence { return p.verdict }

// String says what was fitted, and gives the verdict.
func (p *Posterior) String() string {
	if p.modes > 1 {
		return fmt.Sprintf("%s (%d modes found): %s", p.method, p.modes, p.verdict)
	}
	return fmt.Sprintf("%s: %s", p.method, p.verdict)
}

// Evaluate measures the fit on n fresh draws.
func (p *Posterior) Evaluate(ctx context.Context, n int) (Evidence, error) {
	if err := checkCount(n); err != nil {
		return Evidence{}, err
	}
	return p.weigh(ctx, n, random.Stream(p.seed, "evidence"))
}

func (p *Posterior) weigh(ctx context.Context, n int, rng *rand.Rand) (Evidence, error) {
	var logWeights []float64
	auxiliary := 0.0
	for len(logWeights) < n {
		draws, err := p.propose(ctx, p.atOnce(n-len(logWeights)), rng)
		if err != nil {
			return Evidence{}, err
		}
		logWeights = append(logWeights, draws.logWeights...)
		auxiliary += draws.auxiliary
	}
	e := evidenceOf(logWeights)
	e.Auxiliary = auxiliary / float64(n)
	if e.Estimate < p.leastEvidence-missedNats {
		reached := math.Exp(e.Estimate - p.leastEvidence)
		e.Doubt = fmt.Sprintf("the draws miss a mode or part of a funnel, and reach at most %.0f%% of the mass", 100*reached)
	}
	return e, nil
}

// Draws returns n draws by name, in the model's own units. Those of a Target are named z[0], z[1] and so on.
//
// Where the verdict trusts the fit, they are resampled by their Pareto smoothed weights, which corrects
// what is left of its error, and some may repeat. Otherwise they are the family's own.
func (p *Posterior) Draws(ctx context.Context, n int, seed uint64) (*Draws, error) {
	z, err := p.points(ctx, n, seed, p.verdict.Trusted())
	if err != nil {
		return nil, err
	}
	return p.named.at(ctx, z)
}

// Sample returns n draws of z, which for a model are its unconstrained coordinates.
//
// Those of a default fit are corrected, as in Draws. Those of a chosen family are always the family's own.
// After a fit with Importance above 1, that is only a proposal, and wider than the posterior.
func (p *Posterior) Sample(ctx context.Context, n int, seed uint64) ([][]float64, error) {
	z, err := p.points(ctx, n, seed, p.corrected)
	if err != nil {
		return nil, err
	}
	draws := make([][]float64, n)
	for j := range draws {
		draws[j] = mat.Col(nil, j, z)
	}
	return draws, nil
}

// points returns draws [dims, n] of equal weight.
func (p *Posterior) points(ctx context.Context, n int, seed uint64, corrected bool) (*mat.Dense, error) {
	if err := checkCount(n); err != nil {
		return nil, err
	}
	next := p.source(ctx, corrected, random.Stream(seed, "samples"))
	z := mat.NewDense(p.named.dims, n, nil)
	for filled := 0; filled < n; {
		more, err := next(n - filled)
		if err != nil {
			return nil, err
		}
		_, copied := frame.Span(z, filled, n).Copy(more)
		filled += copied
	}
	return p.shape.Restore(ctx, z)
}

func (p *Posterior) source(ctx context.Context, corrected bool, rng *rand.Rand) source {
	switch {
	case p.population != nil:
		next := p.population.Source(ctx, rng)
		return func(int) (*mat.Dense, error) { return next() }
	case !corrected:
		return func(wanted int) (*mat.Dense, error) {
			draws, err := p.propose(ctx, p.atOnce(wanted), rng)
			return draws.z, err
		}
	}
	// Each pool gives only as many draws as it is worth, so that few repeat.
	return func(int) (*mat.Dense, error) {
		pool, err := p.propose(ctx, verdictDraws, rng)
		if err != nil {
			return nil, err
		}
		weights, _ := psis.Smooth(pool.logWeights)
		return frame.Pick(pool.z, psis.Resample(weights, int(p.verdict.ESS), rng)), nil
	}
}

// atOnce is how many of the wanted draws to make together. A large posterior takes fewer, to bound the memory.
func (p *Posterior) atOnce(wanted int) int {
	const mostValues = 1 << 22
	return min(wanted, verdictDraws, max(familyBlock, mostValues/p.named.dims))
}

func checkCount(n int) error {
	if n < 1 || n > maxDraws {
		return fmt.Errorf("the number of draws must be from 1 to %d, not %d", maxDraws, n)
	}
	return nil
}
