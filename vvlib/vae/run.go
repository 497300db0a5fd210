package vae

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/train"
)

// Run is the data and seed of one model.
type Run struct {
	Seed           uint64
	Train, HeldOut images.Set
	// AsPublished keeps the last weights when the steps run out before the patience does, as
	// the authors' code did for every method but Detlefsen's. The default keeps those of the best check.
	AsPublished bool

	// Checkpoints, if not empty, begins the paths of files from which the same run resumes
	// after an interruption. The rest of each name is a hash of the settings, seed and images.
	Checkpoints string
	// Store, if not nil, is given the trained model. The checkpoints are deleted only once it has succeeded.
	Store func(*Model) error
	// Progress, if not nil, is called about once a second.
	Progress func(train.Progress)
}

// Fit trains one model on a backend. Its errors are those of train.Program.Run and of the run's Store.
func (s Settings) Fit(ctx context.Context, device compute.Backend, run Run) (*Model, error) {
	if run.Train.Len() == 0 || run.HeldOut.Size != run.Train.Size {
		return nil, errors.New("a fit needs images of one size to train on and to hold out")
	}
	var start []moments
	if s.FromMoments {
		start = momentsOf(run.Train)
	}
	l, err := newLearner(s, run.Train.Values(), start)
	if err != nil {
		return nil, err
	}
	phases := l.phases()
	for i := range phases {
		if s.Prior == nil { // A prior of the user's own cannot be compared.
			phases[i].problem.Identity = fmt.Sprint(modelKind, s, run.Train.Size, start, i)
		}
	}
	checkpoints, err := s.checkpointPaths(ctx, run, len(phases))
	if err != nil {
		return nil, err
	}
	report, err := s.train(ctx, device, run, phases, checkpoints)
	if errors.Is(err, train.ErrDiverged) {
		removeAll(checkpoints) // They would only diverge again.
	}
	if err != nil {
		return nil, err
	}
	model, err := s.modelOf(device, run, report)
	if err == nil && run.Store != nil {
		err = run.Store(model)
	}
	if err != nil {
		return nil, err
	}
	removeAll(checkpoints)
	return model, nil
}

func (s Settings) train(
	ctx context.Context, device compute.Backend, run Run, phases []phase, checkpoints []string,
) (train.Report, error) {
	program, err := train.NewProgram(device, xslices.Map(phases, func(p phase) train.Problem { return p.problem })...)
	if err != nil {
		return train.Report{}, err
	}
	defer program.Close()
	var plans []func(*train.Job) error
	for i, p := range phases {
		plans = append(plans, func(job *train.Job) error {
			job.Checkpoint = checkpoints[i]
			return p.plan(ctx, device, run, job)
		})
	}
	values := run.Train.Values()
	return program.Run(ctx, train.Job{
		Seed: run.Seed, Steps: s.Steps, MinDelta: s.MinDelta, Patience: s.Patience, Progress: run.Progress,
		Train: schedule.DataOf(run.Train.Pixels, values), HeldOut: schedule.DataOf(run.HeldOut.Pixels, values),
	}, plans...)
}

func (s Settings) modelOf(device compute.Backend, run Run, report train.Report) (*Model, error) {
	method, err := methodNamed(s.Method)
	if err != nil {
		return nil, err
	}
	weights := report.Weights
	if run.AsPublished && report.Stop != train.Converged && !method.paper.keepsBest {
		weights = report.Last
	}
	training := Training{
		Seed: run.Seed, Backend: backend.Name(device), Images: run.Train.Len(), HeldOutImages: run.HeldOut.Len(),
		Stop: report.Stop, Steps: report.Steps, Best: report.Best, PeakScore: report.PeakScore(),
	}
	return newModel(device, description{Settings: s, Size: run.Train.Size, Training: training}, weights)
}

// checkpointPaths has one for each phase. They are empty if the run keeps none.
func (s Settings) checkpointPaths(ctx context.Context, run Run, phases int) ([]string, error) {
	paths := make([]string, phases)
	if run.Checkpoints == "" {
		return paths, nil
	}
	for phase := range paths {
		hash := sha256.New()
		identity := []any{s, fmt.Sprintf("%#v", s.Prior), run.Train.Size, run.Seed, phase, run.Train.Labels}
		err := json.NewEncoder(hash).Encode(identity)
		for _, set := range []images.Set{run.Train, run.HeldOut} {
			for i := 0; err == nil && i < set.Len(); i++ {
				err = cmp.Or(context.Cause(ctx), binary.Write(hash, binary.LittleEndian, set.At(i)))
			}
		}
		if err != nil {
			return nil, err
		}
		paths[phase] = fmt.Sprintf("%s.%.6x.checkpoint", run.Checkpoints, hash.Sum(nil))
	}
	return paths, nil
}

func removeAll(checkpoints []string) {
	for _, path := range checkpoints {
		os.Remove(path) // One that stays costs only space.
	}
}
