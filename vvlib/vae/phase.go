package vae

import (
	"context"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Adam's ε in the two libraries that the authors used.
const kerasEpsilon, torchEpsilon = 1e-7, 1e-8

// phase is one problem, and how a run walks through it.
type phase struct {
	problem train.Problem
	// plan sets the job's Steps and Fill, and the Inputs that weights start from.
	plan func(ctx context.Context, device compute.Backend, run Run, job *train.Job) error
}

func (d design) problem(loss func(net.Scope, *train.Batch) *Node) train.Problem {
	return train.Problem{
		Columns: d.values, BatchRows: d.Batch, Loss: loss,
		Epsilon: kerasEpsilon, ClipValue: d.ClipValue, ClipNorm: d.ClipNorm,
		Beta2: d.Beta2, Whiten: d.Whiten, Nesterov: d.Whiten,
	}
}

// scored adds checks of the predictive density, which take as much memory as a step.
func (d design) scored(p train.Problem, l learner) train.Problem {
	p.ScoreRows = d.Batch
	p.Score = func(s net.Scope, x *Node) *Node { return l.reconstruct(s, x, d.Codes, s.Noise()).logDensity(x) }
	return p
}

// shuffled deals out epochs. It fills a short batch up with random images of no
// weight, so that batch norm sees a fair sample.
func shuffled(seed uint64, data train.Data) func(*train.Step) {
	rng := random.Stream(seed, "batches")
	epochs := schedule.NewEpochs(data, rng)
	return func(step *train.Step) {
		dealt := epochs.Fill(step)
		for i := dealt; i < len(step.Rows); i++ {
			step.Rows[i] = int32(rng.IntN(data.Len()))
		}
		step.Check = false
	}
}

// rate is the learning rate at step t of a phase.
func (d design) rate(t, steps int) float64 {
	switch {
	case d.Cooldown > 0:
		return d.Rate * schedule.CooledDown(t, steps, d.Cooldown)
	case d.Anneal:
		return d.Rate * schedule.Annealed(t, steps)
	}
	return d.Rate
}

func (d design) checksAfter(t int) bool { return (t+1)%d.CheckEvery == 0 || t+1 == d.Steps }
