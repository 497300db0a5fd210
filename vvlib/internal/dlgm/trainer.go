package dlgm

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Trainer fits one method to grey images of one size. It compiles once.
type Trainer struct {
	design
	device  compute.Backend
	program *train.Program
}

// NewTrainer prepares a method on a backend. Close releases it.
func NewTrainer(device compute.Backend, settings Settings, size images.Size) (*Trainer, error) {
	if size.Channels != 1 {
		return nil, fmt.Errorf("the images are %s, and must be grey", size)
	}
	d := design{settings, size}
	program, err := train.NewProgram(device, d.problem())
	return &Trainer{d, device, program}, err
}

// Close releases the compiled graphs.
func (t *Trainer) Close() { t.program.Close() }

func (d design) problem() train.Problem {
	return train.Problem{
		Columns: d.Values(), BatchRows: d.Batch, ScoreRows: d.Batch, Extras: 1, Epsilon: 1e-7, ClipNorm: 100,
		Loss: func(s net.Scope, batch *train.Batch) *Node {
			x := batch.Rows
			if d.Dynamic {
				x = ConvertDType(LessThan(Exp(Neg(batch.Exponential(d.Values(), d.Batch))), x), x.DType())
			}
			w := d.model().weigh(s, x, d.Importance, batch)
			return Neg(infer.Bound(Add(w.fit, Mul(Sub(w.logWeights, w.fit), op.At(batch.Extras, 0))), nil, d.Batch))
		},
		Score: func(s net.Scope, x *Node) *Node {
			return infer.Bound(d.model().weigh(s, x, d.Importance, s.Noise()).logWeights, nil, d.Batch)
		},
	}
}

// Run is the data and seed of one model. HeldOut must be binary; see Binarize.
type Run struct {
	Seed           uint64
	Train, HeldOut images.Set
	Checkpoint     string // See train.Job.
	Progress       func(train.Progress)
}

// Fit trains one model, and keeps the weights of the best of ten checks. Its errors are those of train.Program.Run.
func (t *Trainer) Fit(ctx context.Context, run Run) (*Model, error) {
	const checks = 10
	data := train.DataOf(run.Train.Pixels, t.Values())
	sample := run.Train.Subset(random.Stream(run.Seed, "sample").Perm(data.Len())[:min(data.Len(), 2000)]).Matrix()
	epochs := train.NewEpochs(data, random.Stream(run.Seed, "batches"))
	report, err := t.program.Run(ctx, train.Job{
		Seed: run.Seed, Train: data, HeldOut: train.DataOf(run.HeldOut.Pixels, t.Values()), Checkpoint: run.Checkpoint, Progress: run.Progress,
		Inputs: sample, Steps: t.Steps, Fill: func(n int, step *train.Step) {
			epochs.Fill(step)
			step.Extras[0] = float32(min(1, float64(n+1)/(t.WarmUp*float64(t.Steps))))
			step.Rates[0], step.Check = t.Rate*train.Annealed(n, t.Steps), (n+1)*checks/t.Steps > n*checks/t.Steps
		},
	})
	if err != nil {
		return nil, err
	}
	return &Model{report, t.design, t.device, run.Seed}, nil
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
