// Package anneal carries draws from a mixture of Normals to the posterior, by annealed importance sampling
// (Neal, 2001). Each draw has an exact importance weight, so Pareto-k judges it as it does any other.
package anneal

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/frame"
	"github.com/vv/vv/vvlib/internal/parallel"
)

// Sampler draws from q, and moves each draw through the densities q^(1−β)·p^β as β rises from 0 to 1.
type Sampler struct {
	frame.Shape // Its modes are q.
	// Stages is the number of densities between q and p, at each of which a draw moves once.
	// With none, this is plain importance sampling.
	Stages int
	// Leapfrogs is the number of gradients in a move.
	Leapfrogs int
}

// Draws are weighted points.
type Draws struct {
	Z          *mat.Dense // [dims, draws]
	Modes      []int      // The mode that each came from.
	LogWeights []float64

	tally tally
}

// Draw returns n independent draws.
func (s Sampler) Draw(ctx context.Context, n int, rng *rand.Rand) (Draws, error) {
	draws := Draws{Z: mat.NewDense(s.Density.Dims, n, nil), Modes: make([]int, n), LogWeights: make([]float64, n)}
	choice := distuv.NewCategorical(s.Modes.Weights(), rng)
	for j := range n {
		draws.Modes[j] = int(choice.Rand())
	}
	var err error
	draws.tally, err = s.inGroups(draws, rng, func(g *group) (*mat.Dense, error) {
		u := frame.Noise(s.Density.Dims, len(g.members), g.rng)
		logWeights, err := s.anneal(ctx, g, u)
		if err != nil {
			return nil, err
		}
		for i, j := range g.members {
			draws.LogWeights[j] = logWeights[i]
		}
		return u, nil
	})
	return draws, err
}

// anneal moves u, and returns its log weights Σ (βₜ₊₁ − βₜ)·ℓ(uₜ).
func (s Sampler) anneal(ctx context.Context, g *group, u *mat.Dense) ([]float64, error) {
	if s.Stages == 0 {
		z := s.Modes[g.mode].Place(u)
		logWeights, err := s.Density.Finite(ctx, z)
		if err != nil {
			return nil, err
		}
		floats.Sub(logWeights, s.Modes.LogProb(g.mode, u, z))
		return logWeights, nil
	}
	c, err := s.chainsAt(ctx, g.mode, u)
	if err != nil {
		return nil, err
	}
	logWeights := floats.ScaleTo(make([]float64, len(g.members)), s.power(1), c.logRatios)
	for stage := 1; stage <= s.Stages; stage++ {
		if err := s.move(ctx, g, c, s.power(stage)); err != nil {
			return nil, err
		}
		floats.AddScaled(logWeights, s.power(stage+1)-s.power(stage), c.logRatios)
	}
	return logWeights, nil
}

// power is β at a stage. Stages lie closest near the ends, where the tails of p and of q take hold.
func (s Sampler) power(stage int) float64 {
	return (1 - math.Cos(math.Pi*float64(stage)/float64(s.Stages+1))) / 2
}

// refresh moves draws of the posterior, in place, by transitions that keep it.
func (s Sampler) refresh(ctx context.Context, draws Draws, moves int, rng *rand.Rand) (tally, error) {
	return s.inGroups(draws, rng, func(g *group) (*mat.Dense, error) {
		c, err := s.chainsAt(ctx, g.mode, s.Modes[g.mode].Whiten(frame.Pick(draws.Z, g.members)))
		for i := 0; i < moves && err == nil; i++ {
			err = s.move(ctx, g, c, 1)
		}
		return c.u, err
	})
}

// group is a block of draws of one mode. It has random numbers of its own, so groups can run in any order.
type group struct {
	mode    int
	members []int
	rng     *rand.Rand
	tally   tally
}

// inGroups shares the draws among the cores. It stores the u that run returns as the Z of the group's members.
func (s Sampler) inGroups(draws Draws, rng *rand.Rand, run func(*group) (u *mat.Dense, _ error)) (tally, error) {
	var groups []*group
	open := map[int]*group{}
	for j, mode := range draws.Modes {
		if open[mode] == nil || len(open[mode].members) == frame.Block {
			open[mode] = &group{mode: mode, rng: rand.New(rand.NewPCG(rng.Uint64(), rng.Uint64()))}
			groups = append(groups, open[mode])
		}
		open[mode].members = append(open[mode].members, j)
	}
	err := parallel.Chunks(len(groups), 1, func(i, _ int) error {
		g := groups[i]
		u, err := run(g)
		if err != nil {
			return err
		}
		z := s.Modes[g.mode].Place(u)
		for k, j := range g.members {
			draws.Z.SetCol(j, mat.Col(nil, k, z))
		}
		return nil
	})
	var total tally
	for _, g := range groups {
		total.add(g.tally)
	}
	return total, err
}

// pick copies the given draws, without their weights.
func (d Draws) pick(indices []int) Draws {
	picked := Draws{Z: frame.Pick(d.Z, indices)}
	for _, j := range indices {
		picked.Modes = append(picked.Modes, d.Modes[j])
	}
	return picked
}
