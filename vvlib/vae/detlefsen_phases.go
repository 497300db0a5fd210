package vae

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/spatial"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// phases fit the encoder and the mean for half of the steps, and then only the variance.
func (d detlefsen) phases() []phase {
	mean, variance := d.problem(d.meanLoss), d.scored(d.problem(d.varianceLoss), d)
	mean.Epsilon, variance.Epsilon = 1e-8, 1e-8
	variance.BatchRows = d.localBatches().BatchRows()
	return []phase{{mean, d.planMean}, {variance, d.planVariance}}
}

// localBatches are 256 of 300 neighbours for the paper's batch of 250.
func (d detlefsen) localBatches() train.LocalitySampler {
	picks := (d.Batch + 15) / 16 * 16
	return train.LocalitySampler{Anchors: 1, Picks: picks, Neighbours: picks * 300 / 256}
}

func (d detlefsen) planMean(_ context.Context, _ compute.Backend, run Run, job *train.Job) error {
	batches, steps := d.shuffled(run, job.Train), d.Steps/2
	job.Steps, job.Fill = steps, func(t int, step *train.Step) {
		batches(step)
		step.Rates[0], step.Extras[0] = d.rate(t, steps), float32(t)/float32(steps)
	}
	return nil
}

func (d detlefsen) planVariance(ctx context.Context, device compute.Backend, run Run, job *train.Job) (err error) {
	means := encoder{d.Latent, 256, func(s net.Scope, x *Node, _ net.Noise) *Node { return d.encode(s, x).mean }}
	if job.Inputs, err = means.apply(ctx, device, job.State.Weights, run.Train, nil); err != nil {
		return err
	}
	rng := random.Stream(run.Seed, "neighbours")
	places, err := principalComponents(run.Train, rng)
	if err != nil {
		return err
	}
	lists, err := spatial.SweptNeighbours(ctx, places, d.localBatches().Neighbours)
	if err != nil {
		return err
	}
	// The authors weigh the batches of one sampler by the inclusion of another.
	batches := d.localBatches().Over(lists)
	batches.Inclusion = train.LocalitySampler{Anchors: 2, Picks: 8, Neighbours: 10}.Over(lists).Inclusion
	first, data := d.Steps/2, job.Train
	job.Steps, job.Fill = d.Steps-first, func(t int, step *train.Step) {
		batches.Fill(step, data, rng)
		step.Rates[0], step.Check = d.rate(t, d.Steps-first), d.checksAfter(first+t) && 10*(first+t+1) > 6*d.Steps
	}
	return nil
}

// principalComponents projects the images on the directions that hold half of
// their variance. A sample of them finds so few directions well enough.
func principalComponents(set images.Set, rng *rand.Rand) (*mat.Dense, error) {
	const sampled = 500
	var pc stat.PC
	if !pc.PrincipalComponents(set.Subset(rng.Perm(set.Len())[:min(sampled, set.Len())]).Matrix(), nil) {
		return nil, errors.New("the images have no principal components")
	}
	var directions mat.Dense
	pc.VectorsTo(&directions)
	held := pc.VarsTo(nil)
	floats.CumSum(held, held)
	kept := 1
	for held[kept-1] < held[len(held)-1]/2 {
		kept++
	}
	leading := mat.DenseCopyOf(directions.Slice(0, set.Values(), 0, kept).T())
	places := mat.NewDense(set.Len(), kept, nil)
	for i := range set.Len() {
		image := set.Subset([]int{i}).Matrix().RawRowView(0)
		for j := range kept {
			places.Set(i, j, floats.Dot(image, leading.RawRowView(j)))
		}
	}
	return places, nil
}
