package anneal

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/frame"
	"github.com/vv/vv/vvlib/train"
)

const (
	// A length is tried on pilotDraws, and only a promising one on fullDraws.
	pilotDraws, fullDraws = 2 * frame.Block, 16 * frame.Block
	// firstStages and firstLeapfrogs are those of the first pilot.
	firstStages, firstLeapfrogs = 4, 3
	// mostLeapfrogs limits a move, and mostGradients the whole way of one draw.
	mostLeapfrogs, mostGradients = 48, 2048
	// leastAcceptance is the share of moves that must be accepted.
	leastAcceptance = 0.8
	// Stages are added to bring the variance of the log weights to aimedVariance,
	// and a pilot is promising up to mostVariance. Log-normal weights are worth exp(−variance) of their number.
	aimedVariance, mostVariance = 0.6, 1.0
	// mostGrowth limits the factor by which one pilot adds stages.
	mostGrowth = 8
)

// Lengthened adds leapfrog steps and stages until a full set of draws passes, and returns the sampler and those draws.
// At its limit it returns the last draws that it showed to passes, which has refused them.
func (s Sampler) Lengthened(
	ctx context.Context, rng *rand.Rand, progress func(train.Progress), passes func(Draws) bool,
) (Sampler, Draws, error) {
	s.Stages, s.Leapfrogs = firstStages, firstLeapfrogs
	for {
		if progress != nil {
			progress(train.Progress{Step: s.Stages * s.Leapfrogs, Steps: mostGradients, BestScore: math.Inf(-1)})
		}
		draws, err := s.Draw(ctx, pilotDraws, rng)
		if err != nil {
			return s, draws, err
		}
		variance := stat.Variance(draws.LogWeights, nil)
		mostStages := mostGradients / s.Leapfrogs
		isLast := s.Stages >= mostStages
		if draws.tally.share(draws.tally.accepted) < leastAcceptance && s.Leapfrogs < mostLeapfrogs && !isLast {
			s.Leapfrogs += (s.Leapfrogs + 1) / 2
			continue
		}
		if variance <= mostVariance || isLast {
			draws, err = s.Draw(ctx, fullDraws, rng)
			if err != nil || passes(draws) || isLast {
				return s, draws, err
			}
		}
		growth := float64(mostGrowth)
		if variance < mostGrowth*aimedVariance { // The variance falls about as 1/stages.
			growth = max(2, variance/aimedVariance)
		}
		s.Stages = min(int(growth*float64(s.Stages)), mostStages)
	}
}
