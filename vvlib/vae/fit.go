package vae

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/train"
)

const (
	// DefaultMethod has sharp means, and samples that look like the data.
	DefaultMethod = "v3ae-gamma"
	// MinImages is the fewest images that Fit takes.
	MinImages = 20
	// PredictiveCodes is the number of components in the posterior predictive.
	PredictiveCodes = 20
)

// Options configure a fit. None is required.
type Options struct {
	Method string       // The Name of one of Methods; empty means DefaultMethod.
	Budget train.Budget // The size of the networks and the length of training; empty means train.Laptop.
	Seed   uint64       // Decides the split, the starting weights and all noise.
	Steps  int          // The most updates; 0 means the budget's.
	Rate   float64      // The learning rate; 0 means the budget's.
	Latent int          // The size of a code; 0 means 25.
	// Side is the most pixels along either side of an image; larger images are shrunk.
	// 0 shrinks them to 12,288 values, which is 110×110 in grey and 64×64 in colour.
	Side int
	// Prior, if not nil, replaces the prior of a V3AE.
	Prior prior.Prior
	// Posterior is one of the method's Posteriors, which it then takes for its codes. Empty means a Normal.
	Posterior string

	// Out, if not empty, is where the model is saved. Until then the fit keeps
	// checkpoints beside it, from which the same call resumes.
	Out string
	// Progress, if not nil, is called about once a second.
	Progress func(train.Progress)
}

// Settings spells the options out, for that many training images.
func (o Options) Settings(images int) (Settings, error) {
	method, err := methodNamed(cmp.Or(o.Method, DefaultMethod))
	if err != nil {
		return Settings{}, err
	}
	budget, err := budgetNamed(cmp.Or(o.Budget, train.Laptop))
	if err != nil {
		return Settings{}, err
	}
	s := budget.settings(method, images)
	s.Steps = cmp.Or(o.Steps, s.Steps)
	s.Rate = cmp.Or(o.Rate, s.Rate)
	s.Latent = cmp.Or(o.Latent, s.Latent)
	s.Prior, s.Posterior = o.Prior, o.Posterior
	return s, nil
}

// Fit trains a model on every core. It holds out a tenth of the images, at
// most 5,000, and keeps the weights that scored best on them. They also calibrate the anomaly score.
//
// Large images are shrunk first, as Options.Side says, and the model's Size tells the result.
func Fit(ctx context.Context, set images.Set, o Options) (*Model, error) {
	if err := set.Validate(); err != nil {
		return nil, err
	}
	if set.Len() < MinImages {
		return nil, fmt.Errorf("%s has %d images; a fit needs at least %d", set.Source, set.Len(), MinImages)
	}
	if o.Side < 0 {
		return nil, fmt.Errorf("the side (%d) cannot be negative", o.Side)
	}
	set = set.Resized(o.sizeFor(set.Size))
	run := Run{Seed: o.Seed, Checkpoints: o.Out, Progress: o.Progress}
	run.HeldOut, run.Train = set.HoldOut(o.Seed)
	settings, err := o.Settings(run.Train.Len())
	if err != nil {
		return nil, err
	}
	settings.fitTo(run.Train)
	device, err := backend.For(settings.Work(set.Size))
	if err != nil {
		return nil, err
	}
	run.Store = func(m *Model) error {
		if err := m.fitCodePrior(ctx, run.Train); err != nil {
			return err
		}
		if err := m.calibrate(ctx, run.HeldOut); err != nil || o.Out == "" {
			return err
		}
		return m.SaveFile(o.Out)
	}
	model, err := settings.Fit(ctx, device, run)
	if errors.Is(err, train.ErrDiverged) {
		err = fmt.Errorf("%s: %w; try a learning rate below %g", set.Source, err, settings.Rate)
	}
	return model, err
}

// Work estimates training on images of that size, as for an encoder and three decoders.
func (s Settings) Work(size images.Size) backend.Work {
	const networks = 4
	weights, inputs := 0, size.Values()
	for _, units := range s.Hidden {
		weights += inputs * units
		inputs = units
	}
	return backend.Work{Weights: networks * weights, Rows: s.Batch * s.Codes, Steps: s.Steps}
}
