package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/internal/frame"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

const (
	// familyBlock is how many draws one call of a family's graph makes.
	familyBlock = 256
	// Tempering raises the density to a power that starts at firstPower, and gains powerSlope over all the steps.
	firstPower, powerSlope = 0.1, 3
)

// diagnosable is a family that can tell when its weights are unusable.
type diagnosable interface {
	diagnose(dims int, weights net.Weights) error
}

// training is that of a family, in whitened coordinates u.
type training struct {
	Options
	shape frame.Shape
	frame frame.Frame
	// baseline is about the log evidence. Taking it from the log density leaves a number that float32 can hold.
	baseline float64
}

// chosen trains the family of the options, or a VGP.
func (f fitting) chosen(ctx context.Context) (*Posterior, error) {
	t := f.training()
	// A family's first draws show most faults at once, where training would take its time.
	start, err := t.proposal(nil)
	if err != nil {
		return nil, err
	}
	if _, err := start(ctx, familyBlock, random.Stream(f.Seed, "start")); err != nil {
		return nil, err
	}
	weights, err := t.run(ctx)
	if err != nil {
		return nil, err
	}

	trained, err := t.proposal(weights)
	if err != nil {
		return nil, err
	}

	p := f.newPosterior(fmt.Sprintf("%T", t.Family), t.shape, trained)
	if len(f.straight.Modes) > 1 || f.straight.Density != f.linear.Density {
		// A family may sit in one mode, or in part of a funnel, and yet have even weights.
		normals, err := f.normals(ctx, f.straight)
		if err != nil {
			return nil, err
		}
		p.leastEvidence = normals.verdict.Bound
	}
	return p.judged(ctx)
}

// training fills in the defaults, and chooses the coordinates that suit the family.
func (f fitting) training() training {
	t := training{Options: f.Options}
	t.Steps = cmp.Or(t.Steps, 6000)
	t.Rate = cmp.Or(t.Rate, 0.01)
	t.Batch = cmp.Or(t.Batch, 64)
	t.Importance = cmp.Or(t.Importance, 1)
	if t.Family == nil {
		t.Family = VGP{}
	}
	spansModes := false
	// Turning its axes would make mean-field another family, and a warp would do that to both Normals.
	switch t.Family.(type) {
	case MeanField, *MeanField:
		t.shape, t.frame = f.linear, f.linear.Modes[0].Axes()
	case FullRank, *FullRank:
		t.shape, t.frame = f.linear, f.linear.Modes[0].Frame
	default:
		t.shape = f.shapeFor(t.Family)
		near := t.shape.Modes.Near()
		t.frame, spansModes = near.Cover(), len(near) > 1
	}
	t.baseline = t.shape.Modes[0].Bound
	gainsFromTempering := t.Raw || spansModes
	t.Cold = t.Cold || !gainsFromTempering
	return t
}

// shapeFor gives a flexible family the straightened posterior, but for leapfrog steps. A warp grows
// so fast far from the mode that one step which overshoots would overflow, and no test rejects it.
func (f fitting) shapeFor(family Family) frame.Shape {
	switch family.(type) {
	case Hamiltonian, *Hamiltonian:
		return f.linear
	}
	return f.straight
}

func (t training) dims() int { return t.shape.Density.Dims }

// logJoint is the log density of u [dims, columns], less the baseline.
// The family works in float32, and the model in float64, where a narrow posterior far from 0 keeps its digits.
func (t training) logJoint(u *Node) *Node {
	z := t.frame.PlaceNode(ConvertDType(u, dtypes.Float64))
	logDensity := AddScalar(t.shape.Density.Graph(z), t.frame.LogVolume-t.baseline)
	return ConvertDType(logDensity, u.DType())
}

func (t training) loss(s net.Scope, batch *train.Batch) *Node {
	power := op.At(batch.Extras, 0)
	tempered := func(u *Node) *Node { return Mul(t.logJoint(u), power) }
	site := Site{Scope: s, Noise: batch, Dims: t.dims(), Draws: t.Importance, Items: t.Batch, LogJoint: tempered}
	d := t.Family.Draw(site)
	return Neg(variational.Bound(Sub(tempered(d.Z), d.LogQ), d.LogChoice, t.Batch))
}

func (t training) fill(n int, step *train.Step) {
	for i := range step.Weights {
		step.Weights[i] = 1 / float32(t.Batch)
	}
	step.Rates[0] = t.Rate * schedule.Annealed(n, t.Steps)
	power := float32(1)
	if !t.Cold {
		power = min(1, firstPower+powerSlope*float32(n)/float32(t.Steps))
	}
	step.Extras[0] = power
}

// run maximises the bound.
func (t training) run(ctx context.Context) (net.Weights, error) {
	device, err := backend.For(backend.Work{Weights: t.dims(), Rows: t.Batch * t.Importance, Steps: t.Steps})
	if err != nil {
		return nil, err
	}
	problem := train.Problem{Columns: 1, BatchRows: t.Batch, Extras: 1, Epsilon: 1e-8, ClipNorm: 10, Loss: t.loss}
	program, err := train.NewProgram(device, problem)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	noData := train.Data{Values: net.NewArray(1, 1)}
	job := train.Job{Seed: t.Seed, Train: noData, Steps: t.Steps, Fill: t.fill, Progress: t.Progress}
	report, err := program.Run(ctx, job)
	if errors.Is(err, train.ErrDiverged) {
		err = fmt.Errorf("%w; the log density may be NaN or infinite somewhere, or the rate of %g too high", err, t.Rate)
	}
	return report.Weights, err
}

// drawGraph gives u [dims, items], and log q and the auxiliary model's gain, each [1, items].
func (t training) drawGraph(s net.Scope, x *Node, from net.Noise) []*Node {
	site := Site{Scope: s, Noise: from, Dims: t.dims(), Draws: 1, Items: x.Shape().Dim(1), LogJoint: t.logJoint}
	d := t.Family.Draw(site)
	if d.Auxiliary == nil {
		d.Auxiliary = ZerosLike(d.LogQ)
	}
	return []*Node{d.Z, InsertAxes(d.LogQ, 0), InsertAxes(d.Auxiliary, 0)}
}

// proposal draws from the family with the given weights, or for nil with those that it starts from.
func (t training) proposal(weights net.Weights) (proposal, error) {
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	if weights == nil {
		_, specs, err := batched.Declare(device, 1, familyBlock, t.drawGraph)
		if err != nil {
			return nil, err
		}
		weights = net.Weights{}
		for _, spec := range specs {
			weights[spec.Name] = spec.Initial(t.Seed, nil)
		}
	}
	if family, ok := t.Family.(diagnosable); ok {
		if err := family.diagnose(t.dims(), weights); err != nil {
			return nil, err
		}
	}
	graph, err := batched.Compile(device, weights, 1, familyBlock, t.drawGraph)
	return func(ctx context.Context, n int, rng *rand.Rand) (weighted, error) { return t.draw(ctx, graph, n, rng) }, err
}

func (t training) draw(ctx context.Context, graph *batched.Graph, n int, rng *rand.Rand) (weighted, error) {
	var draws weighted
	u, logQ := mat.NewDense(t.dims(), n, nil), make([]float64, n)
	stream := func(int) *rand.Rand { return rng }
	err := graph.Each(ctx, make([]float32, n), stream, func(j int, outputs [][]float32, _ *rand.Rand) {
		point, logProb, gain := outputs[0], outputs[1][0], outputs[2][0]
		for i, value := range point {
			u.Set(i, j, float64(value))
		}
		logQ[j] = float64(logProb) - t.frame.LogVolume
		draws.auxiliary += float64(gain)
	})
	if err != nil {
		return draws, err
	}
	draws.z = t.frame.Place(u)
	draws.logWeights, err = t.shape.Density.Finite(ctx, draws.z)
	if err != nil {
		return draws, err
	}
	floats.Sub(draws.logWeights, logQ)
	return draws, nil
}
