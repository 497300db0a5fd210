package study

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/dlgm"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/train"
	"github.com/vv/vv/vvlib/vae"
)

// fixedMNIST was binarised once. The study's other sets are drawn anew at each use.
const fixedMNIST = "binarized-mnist"

func vgpStudy() Study {
	return Study{
		Name: "vgp", Methods: dlgm.Methods(), Trials: 1, Budget: Laptop, Load: loadVGP,
		Datasets: []string{fixedMNIST, "mnist", dataset.ShapesName}, Optional: []string{"mnist", dataset.ShapesName},
		Columns: []string{"bound", "estimate", "importance_samples", "test_images", "active_units", "auxiliary", "steps", "best_step", "batch"},
	}
}

// vgpSettings are all that shapes a trial.
type vgpSettings struct {
	dlgm.Settings
	Draws, TestImages int
}

func vgpEvaluation(method string, budget Budget, images int) vgpSettings {
	switch {
	case budget == Paper:
		return vgpSettings{Draws: 5000, TestImages: images}
	case budget == Quick:
		return vgpSettings{Draws: 250, TestImages: min(images, 100)}
	case dlgm.Long(method):
		return vgpSettings{Draws: 1000, TestImages: images}
	}
	return vgpSettings{Draws: 250, TestImages: min(images, 2000)}
}

// someOf picks up to n images at random, since the fixed binarisation's test set is sorted by digit.
func someOf(set images.Set, n int) images.Set {
	if n >= set.Len() {
		return set
	}
	return set.Subset(random.Stream(0, "scored").Perm(set.Len())[:n])
}

func loadVGP(ctx context.Context, name string, s Setting) (Task, error) {
	data, err := s.Store.Images(ctx, name)
	if err != nil {
		return Task{}, err
	}
	if name != fixedMNIST {
		rng := random.Stream(0, "binarisation")
		data.Validation, data.Train = vae.HoldOut(data.Train, 0)
		data.Validation, data.Test = dlgm.Binarize(data.Validation, rng), dlgm.Binarize(data.Test, rng)
	}
	if most, ok := map[Budget]int{Laptop: 2000, Quick: 100}[s.Budget]; ok {
		data.Validation = data.Validation.First(most)
	}
	return Task{Checksum: data.Checksum, Cell: func(method string) (Cell, error) {
		v := vgpRunner{settings: vgpEvaluation(method, s.Budget, data.Test.Len()), out: s.Out, data: data, key: Key{Dataset: name, Method: method}}
		var err error
		v.settings.Settings, err = dlgm.Defaults(method, s.Budget)
		v.settings.Dynamic = name != fixedMNIST
		return Cell{Settings: v.settings, Open: func(device compute.Backend) (_ Runner, err error) {
			runner := v
			runner.Trainer, err = dlgm.NewTrainer(device, v.settings.Settings, data.Train.Size)
			return runner, err
		}}, err
	}}, nil
}

type vgpRunner struct {
	*dlgm.Trainer
	settings vgpSettings
	out      string
	data     dataset.Images
	key      Key
}

func (v vgpRunner) Run(ctx context.Context, trial int) (map[string]string, error) {
	v.key.Trial = trial
	hash, err := fingerprint(Task{Checksum: v.data.Checksum}, Cell{Settings: v.settings})
	if err != nil {
		return nil, err
	}
	checkpoint := filepath.Join(v.out, fmt.Sprintf("vgp.%s.%d.checkpoint", hash, trial))
	model, err := v.Fit(ctx, dlgm.Run{Seed: trialSeed(trial), Train: v.data.Train, HeldOut: v.data.Validation, Checkpoint: checkpoint})
	if errors.Is(err, train.ErrDiverged) {
		os.Remove(checkpoint)
	}
	if err != nil {
		return nil, err
	}
	scores, err := model.Evaluate(ctx, someOf(v.data.Test, v.settings.TestImages), v.settings.Draws)
	if err != nil {
		return nil, err
	}
	stages, err := model.Sample(ctx, SampledImages)
	if err == nil {
		err = writeSheet(filepath.Join(v.out, sheetFile("vgp", v.key)), stages...)
	}
	if err != nil {
		return nil, err
	}
	os.Remove(checkpoint) // One that stays costs only space.
	return map[string]string{
		"bound": numtext.Format(scores.Bound), "estimate": numtext.Format(scores.Estimate), "auxiliary": numtext.Format(scores.Auxiliary),
		"importance_samples": strconv.Itoa(v.settings.Draws), "test_images": strconv.Itoa(v.settings.TestImages), "active_units": strconv.Itoa(scores.Active),
		"steps": strconv.Itoa(model.Steps), "best_step": strconv.Itoa(model.Best.Step), "batch": strconv.Itoa(v.settings.Batch),
	}, nil
}
