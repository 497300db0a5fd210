package vae

import (
	"context"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// decoder is what tells sixteen of the methods apart.
type decoder interface {
	// decode gives the pixels of codes z [latent, codes].
	decode(s net.Scope, z *Node) pixels
}

// regularised is a decoder that trains on something other than its log likelihood.
type regularised interface {
	// objective has one value for each of the codes z of the batch's images.
	objective(s net.Scope, z *Node, batch *train.Batch) *Node
}

// autoencoder maximises the mean objective of an image's codes, less KL(q(z|x) ‖ N(0, I)).
type autoencoder struct {
	design
	decoder decoder
}

func (a autoencoder) reconstruct(s net.Scope, x *Node, n int, from net.Noise) pixels {
	z, _ := a.codes(s, x, n, from, a.decoder)
	return a.decoder.decode(s, z)
}

func (a autoencoder) drawCode(s net.Scope, x *Node, from net.Noise) *Node {
	z, _ := a.codes(s, x, 1, from, a.decoder)
	return z
}

func (a autoencoder) meanCode(s net.Scope, x *Node, from net.Noise) *Node {
	if a.family == nil {
		return a.encode(s, x).mean
	}
	z, _ := a.codes(s, x, PredictiveCodes, from, a.decoder)
	return ReduceMean(Reshape(z, a.Latent, PredictiveCodes, -1), 1)
}

func (a autoencoder) generate(s net.Scope, z *Node, _ net.Noise) pixels {
	return a.decoder.decode(s, z)
}

func (a autoencoder) loss(s net.Scope, batch *train.Batch) *Node {
	z, bound := a.codes(s, batch.Rows, a.Codes, batch, a.decoder) // [latent, codes·images]
	var objective *Node                                           // [codes·images]
	if r, ok := a.decoder.(regularised); ok {
		objective = r.objective(s, z, batch)
	} else {
		objective = a.decoder.decode(s, z).logLikelihood(batch.Rows)
	}
	return Neg(bound(objective)) // [images]
}

func (a autoencoder) phases() []phase {
	return []phase{{a.scored(a.problem(a.loss), a), a.plan}}
}

func (a autoencoder) plan(_ context.Context, _ compute.Backend, run Run, job *train.Job) error {
	job.Inputs = startingImages(run, a.PriorOptions.Components)
	nextBatch := shuffled(run.Seed, job.Train)
	job.Steps = a.Steps
	job.Fill = func(t int, step *train.Step) {
		nextBatch(step)
		step.Rates[0] = a.rate(t, a.Steps)
		step.Check = a.checksAfter(t)
	}
	return nil
}

// startingImages are where pseudo-images start: at least n random training
// images, as many of each class as of any other.
func startingImages(run Run, n int) *mat.Dense {
	order := random.Stream(run.Seed, "pseudo-images").Perm(run.Train.Len())
	classes := len(run.Train.PerClass(1, order))
	perClass := (max(n, pseudoImages) + classes - 1) / classes
	return run.Train.Subset(run.Train.PerClass(perClass, order)).Matrix()
}
