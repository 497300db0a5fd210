package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Target is a posterior, known up to its evidence.
type Target struct {
	Dims     int
	LogJoint LogDensity
}

// Options configure a fit. None is required.
type Options struct {
	Family Family // Nil means VGP{}.
	Seed   uint64
	Steps  int     // 0 means 6,000.
	Rate   float64 // Adam's, at its peak; 0 means 0.01.
	Batch  int     // Estimates of the bound in a step; 0 means 64.
	// Importance is the number of draws in each estimate. Above 1, the fit maximises
	// the importance-weighted bound (Burda, Grosse and Salakhutdinov, 2016).
	Importance int
	// Cold turns off the tempering that lets q find several modes: the density's
	// power otherwise rises from 0.1 to 1 over the first 30% of the steps.
	Cold     bool
	Progress func(train.Progress)
}

// diagnosable is a family that can tell when its weights are unusable.
type diagnosable interface {
	diagnose(dims int, weights net.Weights) error
}

// Fit maximises a lower bound on the log evidence. The same target, options and
// backend give the same posterior on a given machine.
func Fit(ctx context.Context, target Target, o Options) (*Posterior, error) {
	o.Steps = cmp.Or(o.Steps, 6000)
	o.Rate = cmp.Or(o.Rate, 0.01)
	o.Batch = cmp.Or(o.Batch, 64)
	o.Importance = cmp.Or(o.Importance, 1)
	if o.Family == nil {
		o.Family = VGP{}
	}
	if target.LogJoint == nil || min(target.Dims, o.Steps, o.Batch, o.Importance) < 1 || !(o.Rate > 0) {
		return nil, errors.New("a fit needs a log density, and positive dimensions, steps, batch, importance and rate")
	}
	start, err := newPosterior(target, o, nil)
	if err != nil {
		return nil, err
	}
	if _, err := start.Evaluate(ctx, posteriorBlock); err != nil {
		return nil, err
	}

	device, err := backend.For(backend.Work{Weights: target.Dims, Rows: o.Batch * o.Importance, Steps: o.Steps})
	if err != nil {
		return nil, err
	}
	problem := train.Problem{Columns: 1, BatchRows: o.Batch, Extras: 1, Epsilon: 1e-8, ClipNorm: 10, Loss: o.loss(target)}
	program, err := train.NewProgram(device, problem)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	noData := train.Data{Values: net.NewArray(1, 1)}
	job := train.Job{Seed: o.Seed, Train: noData, Steps: o.Steps, Fill: o.fill, Progress: o.Progress}
	report, err := program.Run(ctx, job)
	if errors.Is(err, train.ErrDiverged) {
		err = fmt.Errorf("%w; the log density may be NaN or infinite somewhere, or the rate of %g too high", err, o.Rate)
	}
	if err != nil {
		return nil, err
	}
	return newPosterior(target, o, report.Weights)
}

func (o Options) loss(target Target) func(net.Scope, *train.Batch) *Node {
	return func(s net.Scope, batch *train.Batch) *Node {
		tempered := func(z *Node) *Node { return Mul(target.LogJoint.checked(z), op.At(batch.Extras, 0)) }
		site := Site{Scope: s, Noise: batch, Dims: target.Dims, Draws: o.Importance, Items: o.Batch, LogJoint: tempered}
		d := o.Family.Draw(site)
		return Neg(variational.Bound(Sub(tempered(d.Z), d.LogQ), d.LogChoice, o.Batch))
	}
}

func (o Options) fill(t int, step *train.Step) {
	for i := range step.Weights {
		step.Weights[i] = 1 / float32(o.Batch)
	}
	step.Rates[0], step.Extras[0] = o.Rate*schedule.Annealed(t, o.Steps), 1
	if !o.Cold {
		step.Extras[0] = min(1, 0.1+3*float32(t)/float32(o.Steps))
	}
}

// newPosterior takes nil weights for those of the start.
func newPosterior(target Target, o Options, weights net.Weights) (*Posterior, error) {
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	build := func(s net.Scope, x *Node, from net.Noise) []*Node {
		items := x.Shape().Dim(1)
		site := Site{Scope: s, Noise: from, Dims: target.Dims, Draws: 1, Items: items, LogJoint: target.LogJoint.checked}
		d := o.Family.Draw(site)
		if d.Auxiliary == nil {
			d.Auxiliary = ZerosLike(d.LogQ)
		}
		return []*Node{d.Z, Stack([]*Node{target.LogJoint.checked(d.Z), d.LogQ, d.Auxiliary}, 0)}
	}
	if weights == nil {
		_, specs, err := batched.Declare(device, 1, posteriorBlock, build)
		if err != nil {
			return nil, err
		}
		weights = net.Weights{}
		for _, spec := range specs {
			weights[spec.Name] = spec.Initial(o.Seed, nil)
		}
	}
	if family, ok := o.Family.(diagnosable); ok {
		if err := family.diagnose(target.Dims, weights); err != nil {
			return nil, err
		}
	}
	graph, err := batched.Compile(device, weights, 1, posteriorBlock, build)
	return &Posterior{graph: graph, seed: o.Seed}, err
}
