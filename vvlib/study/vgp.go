package study

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/dlgm"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/shapes"
	"github.com/vv/vv/vvlib/train"
)

// fixedMNIST was binarised once. The study's other sets are drawn anew at each use.
const fixedMNIST = "binarized-mnist"

func vgpStudy() Study {
	return Study{
		Name: "vgp", Methods: dlgm.Methods(), Trials: 1, Budget: Laptop, load: loadVGP, work: vgpWork,
		Datasets: []string{fixedMNIST, "mnist", shapes.Name}, Optional: []string{"mnist", shapes.Name},
		Columns: []string{
			"bound", "estimate", "importance_samples", "test_images", "active_units", "auxiliary",
			"steps", "best_step", "batch", "refined_images", "estimate_error", "start_steps",
		},
	}
}

// vgpWork is that of a VGP, for as many steps as it takes.
func vgpWork(budget train.Budget) backend.Work {
	settings, _, _ := dlgm.Defaults("vgp-1", budget) // loadVGP reports an unknown budget.
	settings.Steps = 0
	return settings.Work(mnistSize)
}

// vgpSettings are all that shapes a trial.
type vgpSettings struct {
	dlgm.Settings
	dlgm.Evaluation
}

func loadVGP(ctx context.Context, name string, c conditions) (task, error) {
	data, err := c.Store.Images(ctx, name)
	if err != nil {
		return task{}, err
	}
	dynamic := name != fixedMNIST
	if dynamic { // Only the training images are drawn anew.
		rng := random.Stream(0, "binarisation")
		data.Validation, data.Train = data.Train.HoldOut(0)
		data.Validation = dlgm.Binarize(data.Validation, rng)
		data.Test = dlgm.Binarize(data.Test, rng)
	}
	return task{Checksum: data.Checksum, Cell: func(method string) (cell, error) {
		training, evaluation, err := dlgm.Defaults(method, c.Budget)
		training.Dynamic = dynamic
		evaluation.TestImages = min(evaluation.TestImages, data.Test.Len())
		settings := vgpSettings{training, evaluation}
		open := func(device compute.Backend) (trialRunner, error) {
			return vgpRunner{imageCell{c, data, Key{Dataset: name, Method: method}, device}, settings}, nil
		}
		return cell{Settings: settings, Open: open}, err
	}}, nil
}

type vgpRunner struct {
	imageCell
	settings vgpSettings
}

func (v vgpRunner) Run(ctx context.Context, trial int) (map[string]string, error) {
	v.key.Trial = trial
	hash, err := fingerprint(task{Checksum: v.data.Checksum}, cell{Settings: v.settings})
	if err != nil {
		return nil, err
	}
	run := dlgm.Run{
		Seed: trialSeed(trial), Train: v.data.Train, HeldOut: v.data.Validation.First(v.settings.HeldOutImages),
		Checkpoint: filepath.Join(v.Out, fmt.Sprintf("vgp.%s.%d.checkpoint", hash, trial)),
	}
	values, err := v.fitAndScore(ctx, run)
	if err == nil || errors.Is(err, train.ErrDiverged) {
		run.RemoveCheckpoints()
	}
	return values, err
}

func (v vgpRunner) fitAndScore(ctx context.Context, run dlgm.Run) (map[string]string, error) {
	model, err := v.settings.Fit(ctx, v.device, run)
	if err != nil {
		return nil, err
	}
	scores, err := model.Evaluate(ctx, v.data.Test, v.settings.Evaluation)
	if err != nil {
		return nil, err
	}
	stages, err := model.Sample(ctx, sampledImages)
	if err != nil {
		return nil, err
	}
	values := map[string]string{
		"bound":              numtext.Format(scores.Bound),
		"estimate":           numtext.Format(scores.Estimate),
		"importance_samples": strconv.Itoa(v.settings.Draws),
		"test_images":        strconv.Itoa(v.settings.TestImages),
		"active_units":       strconv.Itoa(scores.Active),
		"auxiliary":          numtext.Format(scores.Auxiliary),
		"steps":              strconv.Itoa(model.Steps),
		"best_step":          strconv.Itoa(model.Best.Step),
		"batch":              strconv.Itoa(v.settings.Batch),
	}
	if v.settings.Refined > 0 {
		values["refined_images"] = strconv.Itoa(min(v.settings.Refined, v.settings.TestImages))
		values["estimate_error"] = numtext.Format(scores.EstimateError)
	}
	if start := v.settings.Start; start != nil {
		values["start_steps"] = strconv.Itoa(start.Steps)
	}
	return values, writeSheet(filepath.Join(v.Out, sheetFile("vgp", v.key)), stages...)
}
