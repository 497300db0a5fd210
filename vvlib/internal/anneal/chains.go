package anneal

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/frame"
)

// divergence is the error in energy at which a move has met a region that is too narrow for its steps.
const divergence = 10

// tally counts moves.
type tally struct{ moves, accepted, divergent int }

func (t *tally) add(more tally) {
	t.moves += more.moves
	t.accepted += more.accepted
	t.divergent += more.divergent
}

func (t tally) share(count int) float64 { return float64(count) / float64(t.moves) }

// chains are points that move side by side, in the whitened coordinates u of one mode.
// At the power β, their density is N(u | 0, I)·exp(β·ℓ), where ℓ = log p − log q.
type chains struct {
	u         *mat.Dense // [dims, chains]
	logRatios []float64  // ℓ
	forces    *mat.Dense // ∇ℓ, but for the pull of other modes, which the accept test makes good.
}

func (s Sampler) chainsAt(ctx context.Context, mode int, u *mat.Dense) (chains, error) {
	z := s.Modes[mode].Place(u)
	logRatios, gradients, err := s.Density.WithGradient(ctx, z)
	floats.Sub(logRatios, s.Modes.LogProb(mode, u, z))
	forces := s.Modes[mode].Pull(gradients)
	forces.Add(forces, u)
	return chains{u: u, logRatios: logRatios, forces: forces}, err
}

// energies is the Hamiltonian of each chain.
func (c chains) energies(momenta *mat.Dense, power float64) []float64 {
	energies := frame.HalfSquares(c.u)
	floats.Add(energies, frame.HalfSquares(momenta))
	floats.AddScaled(energies, -power, c.logRatios)
	return energies
}

// move is one transition of Hamiltonian Monte Carlo.
//
// The Normal part of the motion is a rotation, which is exact, so only ℓ limits the size of a step
// (Shahbaba, Lan, Johnson and Neal, 2014). A quarter turn gives a Normal posterior an independent draw.
func (s Sampler) move(ctx context.Context, g *group, c chains, power float64) error {
	dims, n := c.u.Dims()
	halfKicks, sines, cosines := make([]float64, n), make([]float64, n), make([]float64, n)
	for j := range n {
		angle := turn(g.rng) / float64(s.Leapfrogs)
		halfKicks[j] = power * angle / 2
		sines[j], cosines[j] = math.Sincos(angle)
	}
	momenta := frame.Noise(dims, n, g.rng)
	kick := func(forces *mat.Dense) {
		for i := range dims {
			momentum := momenta.RawRowView(i)
			for j, force := range forces.RawRowView(i) {
				momentum[j] += halfKicks[j] * force
			}
		}
	}
	rotate := func(u *mat.Dense) {
		for i := range dims {
			position, momentum := u.RawRowView(i), momenta.RawRowView(i)
			for j, x := range position {
				position[j] = cosines[j]*x + sines[j]*momentum[j]
				momentum[j] = cosines[j]*momentum[j] - sines[j]*x
			}
		}
	}

	before := c.energies(momenta, power)
	end := chains{u: mat.DenseCopyOf(c.u), forces: c.forces}
	for range s.Leapfrogs {
		kick(end.forces)
		rotate(end.u)
		var err error
		end, err = s.chainsAt(ctx, g.mode, end.u)
		if err != nil {
			return err
		}
		kick(end.forces)
	}

	g.tally.moves += n
	for j, after := range end.energies(momenta, power) {
		energyError := after - before[j]
		if !(energyError < divergence) || math.IsInf(after, -1) { // NaN is a divergence too.
			g.tally.divergent++
			continue
		}
		if energyError >= g.rng.ExpFloat64() {
			continue
		}
		g.tally.accepted++
		c.logRatios[j] = end.logRatios[j]
		for i := range dims {
			c.u.Set(i, j, end.u.At(i, j))
			c.forces.Set(i, j, end.forces.At(i, j))
		}
	}
	return nil
}

// turn draws the angle of one move. Most are about a quarter turn.
// Some are far less, since only small steps can enter and leave the neck of a funnel.
func turn(rng *rand.Rand) float64 {
	const smallShare, smallest = 0.2, 0.03
	angle := math.Pi / 2 * (0.7 + 0.8*rng.Float64())
	if rng.Float64() < smallShare {
		angle *= math.Pow(smallest, rng.Float64())
	}
	return angle
}
