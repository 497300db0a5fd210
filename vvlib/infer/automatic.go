package infer

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/vv/vv/vvlib/internal/anneal"
	"github.com/vv/vv/vvlib/internal/random"
)

const (
	// closeShare is the share of their number that draws must be worth for the default fit to stop before
	// annealing. A proposal that only just passes Pareto-k can still miss part of a tail.
	closeShare = 0.7
	// wideningVariance is what a wider Normal may add to the variance of the log weights.
	wideningVariance = 0.15
)

// automatic returns only a posterior that passes its check. Its samples are corrected by their weights.
func (f fitting) automatic(ctx context.Context) (*Posterior, error) {
	p, err := f.cheapestThatPasses(ctx)
	if err != nil {
		return nil, err
	}
	p.corrected = true
	return p, nil
}

func (f fitting) cheapestThatPasses(ctx context.Context) (*Posterior, error) {
	isClose := func(p *Posterior) bool { return p.verdict.passesStrictly() && p.verdict.share() >= closeShare }
	if f.setsTraining() {
		p, err := f.chosen(ctx)
		if err != nil || isClose(p) {
			return p, err
		}
	}
	p, err := f.normals(ctx, f.straight)
	if err != nil || isClose(p) {
		return p, err
	}

	// The best Normal is often short only in the far tails. Widening each of d coordinates
	// by a share s adds about 2d·s² to the variance of the log weights.
	if p.verdict.share() >= closeShare {
		wider := f.straight
		wider.Modes = wider.Modes.Widened(1 + math.Sqrt(wideningVariance/float64(2*wider.Density.Dims)))
		p, err = f.normals(ctx, wider)
		if err != nil || isClose(p) {
			return p, err
		}
	}
	return f.annealed(ctx)
}

// annealed lengthens the annealing until its draws pass.
func (f fitting) annealed(ctx context.Context) (*Posterior, error) {
	rng := random.Stream(f.Seed, "annealing")
	var verdict Evidence
	passes := func(draws anneal.Draws) bool {
		verdict = evidenceOf(draws.LogWeights)
		return verdict.passesStrictly()
	}
	sampler, draws, err := anneal.Sampler{Shape: f.straight}.Lengthened(ctx, rng, f.Progress, passes)
	if err != nil {
		return nil, err
	}
	if !verdict.Trusted() {
		return nil, rejection(verdict.Doubt)
	}

	population, doubt, err := sampler.Settle(ctx, draws, rng)
	if err != nil {
		return nil, err
	}
	if doubt != "" {
		return nil, rejection(doubt)
	}
	p := f.newPosterior(fmt.Sprintf("a Normal, annealed in %d stages", sampler.Stages), f.straight, proposalOf(sampler))
	p.verdict, p.population = verdict, population
	return p, nil
}

func rejection(doubt string) error {
	return fmt.Errorf("no fit passes its check, not even with annealing: %s. The posterior may be improper, "+
		"or have heavy tails, many funnels or many modes. "+
		"Use firmer priors, or write hierarchical effects as mean + scale·noise; "+
		"or name a Family, which is returned with its verdict", doubt)
}

func proposalOf(sampler anneal.Sampler) proposal {
	return func(ctx context.Context, n int, rng *rand.Rand) (weighted, error) {
		draws, err := sampler.Draw(ctx, n, rng)
		return weighted{z: draws.Z, logWeights: draws.LogWeights}, err
	}
}
