package study

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/shapes"
	"github.com/vv/vv/vvlib/train"
	"github.com/vv/vv/vvlib/vae"
)

// vaeLatents are the paper's sizes of a code. The generated shapes are as simple as digits.
var vaeLatents = map[string]int{"fashion-mnist": 25, "mnist": 10, shapes.Name: 10}

// quickTestImages are all that the quick budget scores.
const quickTestImages = 500

func vaeStudy() Study {
	s := Study{
		Name: "vae", Trials: 5, Budget: Laptop, load: loadVAE, work: vaeWork, labels: map[string]string{},
		Datasets: []string{"fashion-mnist", "mnist", shapes.Name}, Optional: []string{shapes.Name},
		Columns: append(scoreColumns(check.PaperMetrics()), "batch", "codes"),
	}
	for _, m := range vae.Methods() {
		s.Methods = append(s.Methods, m.Name)
		s.labels[m.Name] = m.Label
	}
	return s
}

// mnistSize is that of the paper's images.
var mnistSize = images.Size{Height: 28, Width: 28, Channels: 1}

// vaeWork is that of the default method, for as many steps as it takes.
func vaeWork(budget train.Budget) backend.Work {
	settings, _ := vae.Options{Budget: budget}.Settings(1) // loadVAE reports an unknown budget.
	settings.Steps = 0
	return settings.Work(mnistSize)
}

func loadVAE(ctx context.Context, name string, c conditions) (task, error) {
	data, err := c.Store.Images(ctx, name)
	if err != nil {
		return task{}, err
	}
	if c.Budget == Quick {
		data.Test = data.Test.First(quickTestImages)
	}
	training := data.Train.Len()
	if c.Protocol == Corrected {
		training -= data.Train.HeldOutLen()
	}
	return task{Checksum: data.Checksum, Cell: func(method string) (cell, error) {
		settings, err := vae.Options{Method: method, Budget: c.Budget, Latent: vaeLatents[name]}.Settings(training)
		open := func(device compute.Backend) (trialRunner, error) {
			return vaeRunner{imageCell{c, data, Key{Dataset: name, Method: method}, device}, settings}, nil
		}
		return cell{Settings: settings, Open: open}, err
	}}, nil
}

// imageCell is one method on one set of images.
type imageCell struct {
	conditions
	data   dataset.Images
	key    Key
	device compute.Backend
}

// Close has nothing to release: a trial takes so much longer than its compiling that each compiles for itself.
func (imageCell) Close() {}

type vaeRunner struct {
	imageCell
	settings vae.Settings
}

func (v vaeRunner) Run(ctx context.Context, trial int) (values map[string]string, err error) {
	v.key.Trial = trial
	run := vae.Run{Seed: trialSeed(trial), Checkpoints: filepath.Join(v.Out, "vae")}
	if v.Protocol == Published {
		run.Train, run.HeldOut, run.AsPublished = v.data.Train, v.data.Test, true
	} else {
		run.HeldOut, run.Train = v.data.Train.HoldOut(run.Seed)
	}
	run.Store = func(model *vae.Model) (err error) {
		values, err = v.score(ctx, model)
		if err != nil {
			return err
		}
		return v.keepImages(ctx, model)
	}
	_, err = v.settings.Fit(ctx, v.device, run)
	return values, err
}

func (v vaeRunner) score(ctx context.Context, model *vae.Model) (map[string]string, error) {
	scores, err := model.Check(ctx, v.data.Test)
	if err != nil {
		return nil, err
	}
	training := model.Training()
	// The best epoch's LL, unless the checks had too few codes to compare with it.
	if v.Protocol == Published && v.settings.Codes == vae.PredictiveCodes {
		scores.LL = training.PeakScore
	}
	values := scoreValues(check.PaperMetrics(), scores, train.Report{Steps: training.Steps, Best: training.Best})
	values["batch"] = strconv.Itoa(v.settings.Batch)
	values["codes"] = strconv.Itoa(v.settings.Codes)
	return values, nil
}

// keepImages writes the sheet that Results.Strip reads.
func (v vaeRunner) keepImages(ctx context.Context, model *vae.Model) error {
	test := v.data.Test
	order := random.Stream(0, "shown").Perm(test.Len())
	shown := test.Subset(test.PerClass(shownPerClass, order))
	p, err := model.Reconstruct(ctx, shown)
	if err != nil {
		return err
	}
	return writeSheet(filepath.Join(v.Out, sheetFile("vae", v.key)), shown, p.Mean, p.Std, p.Sample)
}
