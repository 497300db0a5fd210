package anneal

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/psis"
)

const (
	// mostMemory is the correlation with where they were, up to which draws count as new.
	mostMemory = 0.25
	// mostDivergent is the share of moves that may diverge.
	mostDivergent = 0.003
)

// Population is draws of the posterior, of equal weight. Moving them gives new ones for far less than annealing would.
type Population struct {
	sampler Sampler
	draws   Draws
	moves   int // How many make them new.
}

// Settle resamples draws, and moves them for twice as long in each round, until a round makes them forget
// where they were. Where moves diverge, it shortens their steps. It gives a doubt if no round is enough.
//
// Weights cannot show a region that no draw has reached. Draws that creep toward it keep their order,
// and those that cannot enter it diverge.
func (s Sampler) Settle(ctx context.Context, draws Draws, rng *rand.Rand) (_ *Population, doubt string, _ error) {
	weights, _ := psis.Smooth(draws.LogWeights)
	draws = draws.pick(psis.Resample(weights, len(weights), rng))
	for moves := 2; moves*s.Leapfrogs <= mostGradients; {
		before := s.whitened(draws)
		count, err := s.refresh(ctx, draws, moves, rng)
		if err != nil {
			return nil, "", err
		}
		switch {
		case count.share(count.divergent) > mostDivergent:
			s.Leapfrogs *= 2
			doubt = "its moves diverge, even with short steps"
		case !(memory(before, s.whitened(draws)) < mostMemory):
			moves *= 2
			doubt = "its draws do not forget where they began"
		default:
			return &Population{sampler: s, draws: draws, moves: moves}, "", nil
		}
	}
	return nil, doubt, nil
}

// Source returns a function that gives new draws [dims, n] at each call, and may then reuse their memory.
func (p *Population) Source(ctx context.Context, rng *rand.Rand) func() (*mat.Dense, error) {
	draws := p.draws.pick(rng.Perm(len(p.draws.Modes)))
	return func() (*mat.Dense, error) {
		_, err := p.sampler.refresh(ctx, draws, p.moves, rng)
		return draws.Z, err
	}
}

// whitened gives each draw in the frame of its own mode.
func (s Sampler) whitened(draws Draws) *mat.Dense {
	u := s.Modes[0].Whiten(draws.Z)
	for c := 1; c < len(s.Modes); c++ {
		inMode := s.Modes[c].Whiten(draws.Z)
		for j, mode := range draws.Modes {
			if mode == c {
				u.SetCol(j, mat.Col(nil, j, inMode))
			}
		}
	}
	return u
}

// memory is the highest correlation between two sets of draws, of any coordinate or of its size.
func memory(before, after *mat.Dense) (highest float64) {
	sizes := func(u *mat.Dense) *mat.Dense {
		var absolute mat.Dense
		absolute.Apply(func(_, _ int, x float64) float64 { return math.Abs(x) }, u)
		return &absolute
	}
	for _, pair := range [][2]*mat.Dense{{before, after}, {sizes(before), sizes(after)}} {
		for i := range before.RawMatrix().Rows {
			highest = max(highest, stat.Correlation(pair[0].RawRowView(i), pair[1].RawRowView(i), nil))
		}
	}
	return highest
}
