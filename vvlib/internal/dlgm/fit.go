package dlgm

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Run is the data and seed of one model. HeldOut must be binary; see Binarize.
type Run struct {
	Seed           uint64
	Train, HeldOut images.Set
	Checkpoint     string // See train.Job. Settings with a Start keep a second file beside it.
	Progress       func(train.Progress)
}

// ofStart is the run of the model that this one starts from.
func (r Run) ofStart() Run {
	if r.Checkpoint != "" {
		r.Checkpoint += ".start"
	}
	return r
}

// RemoveCheckpoints is for a run that will not be resumed. A file that stays costs only space.
func (r Run) RemoveCheckpoints() {
	os.Remove(r.Checkpoint)
	os.Remove(r.ofStart().Checkpoint)
}

// Fit trains one model on grey images, and keeps the weights of the best of ten checks.
// Its errors are those of train.Program.Run.
func (s Settings) Fit(ctx context.Context, device compute.Backend, run Run) (*Model, error) {
	d, err := newDesign(s, run.Train.Size)
	if err != nil {
		return nil, err
	}
	job := d.job(run)
	if s.Start != nil {
		first := *s.Start
		first.Dynamic = s.Dynamic
		start, err := first.Fit(ctx, device, run.ofStart())
		if err != nil {
			return nil, err
		}
		job.Weights = start.Weights
		maps.DeleteFunc(job.Weights, func(name string, _ net.Array) bool { return bind.Spec{Name: name}.IsNoise() })
	}
	program, err := train.NewProgram(device, d.problem())
	if err != nil {
		return nil, err
	}
	defer program.Close()
	report, err := program.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	return &Model{report, d, device, run.Seed}, nil
}

func (d design) job(run Run) train.Job {
	const (
		checks  = 10
		sampled = 2000 // Images whose mean the networks start from.
	)
	data := schedule.DataOf(run.Train.Pixels, d.Values())
	order := random.Stream(run.Seed, "sample").Perm(data.Len())
	epochs := schedule.NewEpochs(data, random.Stream(run.Seed, "batches"))
	warmUpSteps := d.WarmUp * float64(d.Steps)
	return train.Job{
		Seed: run.Seed, Steps: d.Steps, Checkpoint: run.Checkpoint, Progress: run.Progress,
		Train: data, HeldOut: schedule.DataOf(run.HeldOut.Pixels, d.Values()),
		Inputs: run.Train.Subset(order[:min(len(order), sampled)]).Matrix(),
		Fill: func(t int, step *train.Step) {
			epochs.Fill(step)
			step.Extras[0] = float32(min(1, float64(t+1)/warmUpSteps))
			step.Rates[0] = d.rate(t)
			step.Check = schedule.IsCheck(t, d.Steps, checks)
		},
	}
}

func (d design) rate(t int) float64 {
	if d.Cooldown > 0 {
		return d.Rate * schedule.CooledDown(t, d.Steps, d.Cooldown)
	}
	return d.Rate * schedule.Annealed(t, d.Steps)
}

func (d design) problem() train.Problem {
	d.Start = nil // It does not shape the graph, and its address would spoil the identity.
	return train.Problem{
		Columns: d.Values(), BatchRows: d.Batch, ScoreRows: d.Batch, Extras: 1, Loss: d.loss, Score: d.score,
		Epsilon: 1e-7, ClipNorm: 100, Identity: fmt.Sprint("dlgm", d.Settings, d.Size),
		Whiten: d.Whiten, Nesterov: d.Whiten, Beta2: d.Beta2, Decay: d.Decay,
	}
}

// loss is minus the bound, of which all but the likelihood is weighted by the batch's extra.
func (d design) loss(s net.Scope, batch *train.Batch) *Node {
	x := batch.Rows // [pixels, images]
	if d.Dynamic {
		uniform := Exp(Neg(batch.Exponential(d.Values(), d.Batch)))
		x = ConvertDType(LessThan(uniform, x), x.DType())
	}
	w := d.model().weigh(s, x, d.Importance, batch)
	faded := Mul(Sub(w.logWeights, w.likelihood), op.At(batch.Extras, 0)) // [draws·images]
	return Neg(variational.Bound(Add(w.likelihood, faded), nil, d.Batch))
}

func (d design) score(s net.Scope, x *Node) *Node {
	w := d.model().weigh(s, x, d.Importance, s.Noise())
	return variational.Bound(w.logWeights, nil, d.Batch)
}

// Binarize draws each pixel once, with its value as the probability.
func Binarize(set images.Set, rng *rand.Rand) images.Set {
	drawn := images.New(set.Size, set.Len())
	for i, p := range set.Pixels {
		if rng.Float32() < p {
			drawn.Pixels[i] = 1
		}
	}
	return drawn
}
