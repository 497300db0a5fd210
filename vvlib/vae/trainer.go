package vae

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/train"
)

// Run is the data and seed of one model.
type Run struct {
	Seed           uint64
	Train, HeldOut images.Set
	// Checkpoints, if not empty, begins the paths of files from which the same run
	// resumes after an interruption. The rest of each name is a hash of the
	// settings, seed and images. Result.RemoveCheckpoints deletes them.
	Checkpoints string
	Progress    func(train.Progress)
}

// Result is a trained model.
type Result struct {
	train.Report
	// Model has the weights of the best check, and Last those after the last step.
	Model, Last *Model

	checkpoints []string
}

// RemoveCheckpoints is for when the model or its scores are safely stored.
func (r Result) RemoveCheckpoints() {
	for _, path := range r.checkpoints {
		os.Remove(path) // One that stays costs only space.
	}
}

// Trainer fits one method to images of one size. It compiles once.
type Trainer struct {
	settings Settings
	size     images.Size
	device   compute.Backend
	phases   []phase
	programs train.Programs
}

// NewTrainer prepares a method on a backend. Close releases it.
func NewTrainer(device compute.Backend, settings Settings, size images.Size) (*Trainer, error) {
	l, err := newLearner(settings, size.Values())
	if err != nil {
		return nil, err
	}
	t := &Trainer{settings: settings, size: size, device: device, phases: l.phases()}
	t.programs, err = train.NewPrograms(device, xslices.Map(t.phases, func(p phase) train.Problem { return p.problem }))
	return t, err
}

// Close releases the compiled graphs.
func (t *Trainer) Close() { t.programs.Close() }

// Fit trains one model. Its errors are those of train.Program.Run.
func (t *Trainer) Fit(ctx context.Context, run Run) (result Result, err error) {
	if run.Train.Size != t.size || run.HeldOut.Size != t.size || run.Train.Len() == 0 {
		return result, fmt.Errorf("the trainer needs %s images to train on and to hold out", t.size)
	}
	job := train.Job{
		State: &train.State{}, Seed: run.Seed, Train: train.DataOf(run.Train.Pixels, t.size.Values()), HeldOut: train.DataOf(run.HeldOut.Pixels, t.size.Values()),
		MinDelta: t.settings.MinDelta, Patience: t.settings.Patience,
	}
	if run.Progress != nil {
		job.Progress = func(p train.Progress) {
			run.Progress(train.Progress{Step: result.Steps + p.Step, Steps: t.settings.Steps, BestScore: p.BestScore})
		}
	}
	for i, program := range t.programs {
		if run.Checkpoints != "" {
			if job.Checkpoint, err = t.checkpointPath(run, i); err != nil {
				return result, err
			}
			result.checkpoints = append(result.checkpoints, job.Checkpoint)
		}
		if err := t.phases[i].plan(ctx, t.device, run, &job); err != nil {
			return result, err
		}
		report, err := program.Run(ctx, job)
		if result.Report = report.After(result.Steps); err != nil {
			return result, err
		}
	}
	if math.IsInf(result.Best.Score, 0) {
		return result, fmt.Errorf("%w: no check of the held-out images gave a finite density", train.ErrDiverged)
	}

	d := description{Settings: t.settings, Size: t.size, Training: Training{
		Seed: run.Seed, Backend: backend.Name(t.device), Images: run.Train.Len(), HeldOutImages: run.HeldOut.Len(),
		Stop: result.Stop, Steps: result.Steps, Best: result.Best,
	}}
	if result.Model, err = newModel(t.device, d, result.Weights); err == nil {
		result.Last, err = newModel(t.device, d, job.State.Weights)
	}
	return result, err
}

func (t *Trainer) checkpointPath(run Run, phase int) (string, error) {
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode([]any{t.settings, fmt.Sprintf("%#v", t.settings.Prior), t.size, run.Seed, phase, run.Train.Labels})
	for _, set := range []images.Set{run.Train, run.HeldOut} {
		for i := 0; err == nil && i < set.Len(); i++ {
			err = binary.Write(hash, binary.LittleEndian, set.At(i))
		}
	}
	return fmt.Sprintf("%s.%.6x.checkpoint", run.Checkpoints, hash.Sum(nil)), err
}
