package infer

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/anneal"
	"github.com/vv/vv/vvlib/internal/frame"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/train"
)

// Target is a posterior, known up to its evidence. Its coordinates may be in any units.
type Target struct {
	Dims     int
	LogJoint LogDensity
}

// Options configure a fit. None is required.
type Options struct {
	// Family is trained and then returned, whatever its verdict.
	//
	// Nil asks for a posterior that passes its check, or else an error. That is a Normal at each mode, and if
	// need be its draws are annealed. Where Steps, Rate, Batch or Importance is set, a VGP is tried first.
	Family Family
	// Seed sets every random choice of the fit.
	Seed uint64

	Steps int     // A family's steps of Adam; 0 means 6,000.
	Rate  float64 // Adam's learning rate at its peak; 0 means 0.01.
	Batch int     // Estimates of the bound in a step; 0 means 64.
	// Importance is the number of draws in each estimate; 0 means 1. Above 1, the fit maximises
	// the importance-weighted bound (Burda, Grosse and Salakhutdinov, 2016).
	Importance int
	// Raw trains the family, or VGP{} for nil, in the target's own coordinates, as the papers do. It shows what
	// a family can do unaided, and suits only a posterior that is near the origin and of about unit scale.
	Raw bool
	// Cold turns off the tempering that lets a family spread over several modes. Where the search has found
	// several, or with Raw, the density's power otherwise rises from 0.1 to 1 over the first 30% of the steps.
	Cold bool

	// Progress, if not nil, is called as training or annealing goes on.
	Progress func(train.Progress)
}

// setsTraining says whether the options ask anything of a family's training.
func (o Options) setsTraining() bool {
	return o.Steps != 0 || o.Rate != 0 || o.Batch != 0 || o.Importance != 0
}

// effort is that of the search. Correlations cost dims³, which mean-field does not repay.
func (o Options) effort(dims int) frame.Effort {
	const mostCorrelated, mostForMeanField = 1000, 100
	switch o.Family.(type) {
	case MeanField, *MeanField:
		return frame.Effort{Correlated: dims <= mostForMeanField}
	}
	return frame.Effort{Thorough: o.Family == nil, Correlated: dims <= mostCorrelated}
}

// Fit approximates a posterior, and judges the result. It first finds the posterior's location and shape,
// and works in coordinates where that is about N(0, I).
//
// The same target, options and backend give the same posterior on a given machine.
func Fit(ctx context.Context, target Target, o Options) (*Posterior, error) {
	return fit(ctx, target, coordinates(target.Dims), o)
}

func fit(ctx context.Context, target Target, named quantities, o Options) (*Posterior, error) {
	if target.LogJoint == nil || target.Dims < 1 || min(o.Steps, o.Batch, o.Importance) < 0 || !(o.Rate >= 0) {
		return nil, errors.New("a fit needs a log density, and positive dimensions, steps, batch, importance and rate")
	}
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	density, err := frame.Compile(device, target.Dims, target.LogJoint.checked)
	if err != nil {
		return nil, err
	}
	f := fitting{Options: o, named: named}
	if o.Raw {
		f.linear = frame.AsItIs(density)
		f.straight = f.linear
		return f.chosen(ctx)
	}

	f.linear, f.straight, err = frame.Search(ctx, density, o.effort(target.Dims), random.Stream(o.Seed, "search"))
	if unbounded, ok := errors.AsType[frame.Unbounded](err); ok {
		return nil, fmt.Errorf("the posterior is improper: nothing holds %s in place; give it a prior, "+
			"or remove a parameter that says the same as others", named.owner(unbounded.Coordinate))
	}
	if err != nil {
		return nil, err
	}
	if o.Family != nil {
		return f.chosen(ctx)
	}
	return f.automatic(ctx)
}

// fitting is a fit under way.
type fitting struct {
	Options
	named quantities
	// linear is the posterior in the model's coordinates, and straight is the same with any funnel straightened.
	linear, straight frame.Shape
}

// newPosterior has no verdict yet.
func (f fitting) newPosterior(method string, shape frame.Shape, propose proposal) *Posterior {
	return &Posterior{
		method: method, modes: len(f.straight.Modes), shape: shape, propose: propose,
		named: f.named, seed: f.Seed, leastEvidence: math.Inf(-1),
	}
}

// normals judges the Normals of a shape.
func (f fitting) normals(ctx context.Context, shape frame.Shape) (*Posterior, error) {
	return f.newPosterior("a Normal", shape, proposalOf(anneal.Sampler{Shape: shape})).judged(ctx)
}

// judged draws from the posterior and records the verdict.
func (p *Posterior) judged(ctx context.Context) (*Posterior, error) {
	var err error
	p.verdict, err = p.weigh(ctx, verdictDraws, random.Stream(p.seed, "verdict"))
	if err != nil {
		return nil, err
	}
	return p, nil
}
