package vae

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/train"
)

const (
	// DefaultMethod has sharp means, and samples that look like the data.
	DefaultMethod = "v3ae-gamma"
	// MinImages is the fewest images that Fit takes.
	MinImages = 20
)

// Options configure a fit. None is required.
type Options struct {
	Method string       // One of MethodNames; empty means DefaultMethod.
	Budget train.Budget // Empty means train.Laptop.
	Seed   uint64
	// Steps, Rate and Latent replace the budget's, unless they are 0.
	Steps  int
	Rate   float64
	Latent int
	// Prior replaces the prior of a V3AE.
	Prior prior.Prior
	// Posterior, if not empty, is the one of Posteriors that a V3AE takes for its codes.
	Posterior string

	// Out, if not empty, is where the model is saved. Until then the fit keeps
	// checkpoints beside it, from which the same call resumes.
	Out      string
	Progress func(train.Progress)
}

// HoldOut parts a set at random: a tenth to decide when to stop, but at most
// 5,000 images, and the rest to train on.
func HoldOut(set images.Set, seed uint64) (heldOut, training images.Set) {
	order, n := random.Stream(seed, "split").Perm(set.Len()), HeldOutImages(set.Len())
	return set.Subset(order[:n]), set.Subset(order[n:])
}

// HeldOutImages is how many of a set HoldOut holds out.
func HeldOutImages(all int) int { return min(5000, (all+9)/10) }

// Fit trains a model on every core, and keeps the weights that scored best on
// the images that it holds out.
func Fit(ctx context.Context, set images.Set, o Options) (*Model, error) {
	if err := set.Validate(); err != nil {
		return nil, err
	}
	if set.Len() < MinImages {
		return nil, fmt.Errorf("%s has %d images; a fit needs at least %d", set.Source, set.Len(), MinImages)
	}
	run := Run{Seed: o.Seed, Checkpoints: o.Out, Progress: o.Progress}
	run.HeldOut, run.Train = HoldOut(set, o.Seed)
	s, err := Defaults(cmp.Or(o.Method, DefaultMethod), cmp.Or(o.Budget, train.Laptop), run.Train.Len())
	if err != nil {
		return nil, err
	}
	s.Steps, s.Rate, s.Latent, s.Prior = cmp.Or(o.Steps, s.Steps), cmp.Or(o.Rate, s.Rate), cmp.Or(o.Latent, s.Latent), o.Prior
	s.Posterior = o.Posterior

	open := backend.ForLargeModel
	if o.Budget == train.Quick && s.Steps*set.Values() < 1<<21 {
		open = func() (compute.Backend, error) { return backend.ForBriefWork(0) }
	}
	device, err := open()
	if err != nil {
		return nil, err
	}
	backend.Advise(device)
	trainer, err := NewTrainer(device, s, set.Size)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	result, err := trainer.Fit(ctx, run)
	if errors.Is(err, train.ErrDiverged) {
		result.RemoveCheckpoints()
		err = fmt.Errorf("%s: %w; try a learning rate below %g", set.Source, err, s.Rate)
	}
	if err == nil {
		err = result.Model.fitCodePrior(ctx, device, run.Train)
	}
	if err == nil && o.Out != "" {
		err = result.Model.SaveFile(o.Out)
	}
	if err != nil {
		return nil, err
	}
	result.RemoveCheckpoints()
	return result.Model, nil
}
