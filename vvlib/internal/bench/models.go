package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/dlgm"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/train"
	"github.com/vv/vv/vvlib/vae"
)

// model is a method at the size that is timed.
type model struct {
	features, targets, codes int
	work                     backend.Work
	// fit trains until it is canceled.
	fit func(ctx context.Context, device compute.Backend, seed uint64, progress func(train.Progress)) error
}

// endless is a budget that no machine spends in the time.
func (o Options) endless() int { return int((o.Duration + 10*time.Second) / (10 * time.Microsecond)) }

func named(method string, o Options) (model, error) {
	m, err := regression(method, o)
	if err == nil {
		return m, nil
	}
	autoencoders := xslices.Map(vae.Methods(), vae.Method.String)
	if name := strings.TrimPrefix(method, "vae:"); slices.Contains(autoencoders, name) {
		return autoencoder(name, o)
	}
	if slices.Contains(dlgm.Methods(), method) {
		return binaryImages(method, o)
	}
	return model{}, fmt.Errorf("%w, and for images %s", err, strings.Join(append(autoencoders, dlgm.Methods()...), ", "))
}

func regression(method string, o Options) (model, error) {
	settings, err := regress.Defaults(method, rows)
	settings.Steps, settings.Detlefsen.WarmUp = o.endless(), 0
	settings.Patience, settings.AlwaysDraw = 0, o.AlwaysDraw
	m := model{features: o.Features, targets: o.Targets}
	m.work = settings.Work(estimator.Shape{Rows: rows, Inputs: o.Features, Targets: o.Targets})
	m.fit = func(ctx context.Context, device compute.Backend, seed uint64, progress func(train.Progress)) error {
		rng := random.Stream(seed, "bench")
		noise := func(columns int) *mat.Dense {
			m := mat.NewDense(rows, columns, nil)
			m.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, m)
			return m
		}
		sample := regress.Sample{X: noise(o.Features), Y: noise(o.Targets)}
		trainer, err := regress.NewTrainer(device, settings, sample.Shape())
		if err != nil {
			return err
		}
		defer trainer.Close()
		_, err = trainer.Fit(ctx, regress.Run{Seed: seed, Train: sample, Progress: progress})
		return err
	}
	return m, err
}

var size = images.Size{Height: 28, Width: 28, Channels: 1}

func noisyImages(seed uint64) images.Set {
	set, rng := images.New(size, rows), random.Stream(seed, "bench")
	for i := range set.Pixels {
		set.Pixels[i] = rng.Float32()
	}
	return set
}

func autoencoder(method string, o Options) (model, error) {
	settings, err := vae.Options{Method: method, Budget: train.Paper}.Settings(rows)
	settings.Batch, settings.Codes = 256, cmp.Or(o.Codes, settings.Codes)
	settings.Steps, settings.CheckEvery = o.endless(), o.endless()
	m := model{features: size.Values(), targets: size.Values(), codes: settings.Codes, work: settings.Work(size)}
	m.fit = func(ctx context.Context, device compute.Backend, seed uint64, progress func(train.Progress)) error {
		set := noisyImages(seed)
		_, err := settings.Fit(ctx, device, vae.Run{Seed: seed, Train: set, HeldOut: set.First(1), Progress: progress})
		return err
	}
	return m, err
}

func binaryImages(method string, o Options) (model, error) {
	settings, _, err := dlgm.Defaults(method, train.Laptop)
	settings.Steps, settings.Latents[0] = o.endless(), cmp.Or(o.Latent, settings.Latents[0])
	m := model{features: size.Values(), targets: size.Values(), work: settings.Work(size)}
	m.fit = func(ctx context.Context, device compute.Backend, seed uint64, progress func(train.Progress)) error {
		set := dlgm.Binarize(noisyImages(seed), random.Stream(seed, "binarisation"))
		_, err := settings.Fit(ctx, device, dlgm.Run{Seed: seed, Train: set, HeldOut: set.First(1), Progress: progress})
		return err
	}
	return m, err
}
