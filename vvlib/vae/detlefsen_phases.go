package vae

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/gomlx/compute"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/internal/locality"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/spatial"
	"github.com/vv/vv/vvlib/train"
)

// phases fit the encoder and the mean for half of the steps, and then only the variance.
func (d detlefsen) phases() []phase {
	mean := d.problem(d.meanLoss)
	mean.Epsilon = torchEpsilon
	variance := d.scored(d.problem(d.varianceLoss), d)
	variance.Epsilon = torchEpsilon
	variance.BatchRows = d.localBatches().BatchRows()
	return []phase{{mean, d.planMean}, {variance, d.planVariance}}
}

// localBatches are 256 of 300 neighbours for the paper's batch of 250, and in proportion for another.
func (d detlefsen) localBatches() locality.Sampler {
	const multiple = 16
	picks := (d.Batch + multiple - 1) / multiple * multiple
	return locality.Sampler{Anchors: 1, Picks: picks, Neighbours: picks * 300 / 256}
}

func (d detlefsen) planMean(_ context.Context, _ compute.Backend, run Run, job *train.Job) error {
	nextBatch, steps := shuffled(run.Seed, job.Train), d.Steps/2
	job.Steps = steps
	job.Fill = func(t int, step *train.Step) {
		nextBatch(step)
		step.Rates[0] = d.rate(t, steps)
		step.Extras[0] = float32(t) / float32(steps) // The weight of the KL.
	}
	return nil
}

func (d detlefsen) planVariance(ctx context.Context, device compute.Backend, run Run, job *train.Job) error {
	// The gate's centres are found among the training images' mean codes.
	block := blockImages(run.Train.Size) * PredictiveCodes
	encoder, err := batched.Compile(device, job.Weights, d.values, block, encoding(d.meanCode))
	if err != nil {
		return err
	}
	codes, err := codesOf(ctx, encoder, run.Train, nil)
	if err != nil {
		return err
	}
	rng := random.Stream(run.Seed, "neighbours")
	batches, err := d.neighbourhoods(ctx, run.Train, rng)
	if err != nil {
		return err
	}
	done, data := d.Steps/2, job.Train
	steps := d.Steps - done
	uncheckedSteps := d.Steps * 6 / 10 // The authors pick the best epoch from the last 40%.
	job.Inputs, job.Steps = codes, steps
	job.Fill = func(t int, step *train.Step) {
		batches.Fill(step, data, rng)
		step.Rates[0] = d.rate(t, steps)
		step.Check = d.checksAfter(done+t) && done+t >= uncheckedSteps
	}
	return nil
}

// neighbourhoods are found among the leading principal components.
func (d detlefsen) neighbourhoods(
	ctx context.Context, set images.Set, rng *rand.Rand,
) (*locality.Neighbourhoods, error) {
	places, err := principalComponents(set, rng)
	if err != nil {
		return nil, err
	}
	nearest, err := spatial.SweptNeighbours(ctx, places, d.localBatches().Neighbours)
	if err != nil {
		return nil, err
	}
	// The authors weigh the batches of one sampler by the inclusion of another.
	batches := d.localBatches().Over(nearest)
	batches.Inclusion = locality.Sampler{Anchors: 2, Picks: 8, Neighbours: 10}.Over(nearest).Inclusion
	return batches, nil
}

// principalComponents projects the images on the directions that hold half of
// their variance. A sample of them finds so few directions well enough.
func principalComponents(set images.Set, rng *rand.Rand) (*mat.Dense, error) {
	const sampled = 500
	sample := set.Subset(rng.Perm(set.Len())[:min(sampled, set.Len())])
	var pc stat.PC
	found := pc.PrincipalComponents(sample.Matrix(), nil)
	if !found {
		return nil, errors.New("the images have no principal components")
	}
	held := pc.VarsTo(nil)
	floats.CumSum(held, held)
	total, kept := held[len(held)-1], 1
	for held[kept-1] < total/2 {
		kept++
	}

	var directions mat.Dense
	pc.VectorsTo(&directions)
	leading := mat.DenseCopyOf(directions.Slice(0, set.Values(), 0, kept).T()) // [kept, values]
	places := mat.NewDense(set.Len(), kept, nil)
	for i := range set.Len() {
		image := set.Subset([]int{i}).Matrix().RawRowView(0)
		for j := range kept {
			places.Set(i, j, floats.Dot(image, leading.RawRowView(j)))
		}
	}
	return places, nil
}
