package study

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/train"
	"github.com/vv/vv/vvlib/vae"
)

func vaeStudy() Study {
	return Study{
		Name: "vae", Methods: vae.MethodNames(), Trials: 5, Budget: Laptop, Load: loadVAE,
		Datasets: []string{"fashion-mnist", "mnist", dataset.ShapesName}, Optional: []string{dataset.ShapesName},
		Columns: append(scoreColumns(check.PaperMetrics()), "batch", "codes"),
	}
}

func loadVAE(ctx context.Context, name string, s Setting) (Task, error) {
	data, err := s.Store.Images(ctx, name)
	if err != nil {
		return Task{}, err
	}
	if s.Budget == Quick {
		data.Test = data.Test.First(500)
	}
	training := data.Train.Len()
	if s.Protocol == Corrected {
		training -= vae.HeldOutImages(training)
	}
	return Task{Checksum: data.Checksum, Cell: func(method string) (Cell, error) {
		settings, err := vae.Defaults(method, s.Budget, training)
		if name != "fashion-mnist" {
			settings.Latent = 10
		}
		return Cell{Settings: settings, Open: func(device compute.Backend) (Runner, error) {
			trainer, err := vae.NewTrainer(device, settings, data.Train.Size)
			return vaeRunner{trainer, settings, s, data, Key{Dataset: name, Method: method}}, err
		}}, err
	}}, nil
}

type vaeRunner struct {
	*vae.Trainer
	settings vae.Settings
	setting  Setting
	data     dataset.Images
	key      Key
}

func (v vaeRunner) Run(ctx context.Context, trial int) (map[string]string, error) {
	run := vae.Run{Seed: trialSeed(trial), Train: v.data.Train, HeldOut: v.data.Test, Checkpoints: filepath.Join(v.setting.Out, "vae")}
	if v.setting.Protocol == Corrected {
		run.HeldOut, run.Train = vae.HoldOut(v.data.Train, run.Seed)
	}
	result, err := v.Fit(ctx, run)
	if err != nil {
		return nil, err
	}
	model := result.Model
	if v.setting.Protocol == Published && result.Stop != train.Converged && v.key.Method != "detlefsen" {
		model = result.Last
	}
	scores, err := model.Check(ctx, v.data.Test)
	if err != nil {
		return nil, err
	}
	// The best epoch's LL, unless the checks had too few codes to compare with it.
	if v.setting.Protocol == Published && v.settings.Codes == vae.PredictiveCodes {
		scores.LL = result.PeakScore()
	}

	test := v.data.Test
	shown := test.Subset(test.PerClass(ShownPerClass, random.Stream(0, "shown").Perm(test.Len())))
	prediction, err := model.Reconstruct(ctx, shown)
	if err == nil {
		v.key.Trial = trial
		err = writeSheet(filepath.Join(v.setting.Out, sheetFile("vae", v.key)), shown, prediction.Mean, prediction.Std, prediction.Sample)
	}
	if err != nil {
		return nil, err
	}
	result.RemoveCheckpoints()
	values := scoreValues(check.PaperMetrics(), scores, result.Report)
	values["batch"], values["codes"] = strconv.Itoa(v.settings.Batch), strconv.Itoa(v.settings.Codes)
	return values, nil
}
