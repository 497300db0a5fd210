package vae

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/net"
)

// learner is a method at a given size.
//
// Images are the last axis. Where each has n draws, draw k of all the images
// comes before draw k+1, in n·images columns.
type learner interface {
	// reconstruct gives n components of the posterior predictive of x [values, images].
	reconstruct(s net.Scope, x *Node, n int, from net.Noise) pixels
	// drawCode gives one code for each image, [latent, images].
	drawCode(s net.Scope, x *Node, from net.Noise) *Node
	// meanCode gives the mean of each image's codes, [latent, images].
	meanCode(s net.Scope, x *Node, from net.Noise) *Node
	// generate gives the pixels of codes z [latent, images].
	generate(s net.Scope, z *Node, from net.Noise) pixels
	// phases are trained in order, each from the state that the last one left.
	phases() []phase
}

// design is what every learner is built from.
type design struct {
	Settings
	method  Method
	values  int          // In one image.
	family  infer.Family // Nil for the paper's posterior.
	moments []moments    // Of each value in training. Only starting weights need them.
}

func newLearner(settings Settings, values int, trainedOn []moments) (learner, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	method, err := methodNamed(settings.Method)
	if err != nil {
		return nil, err
	}
	if settings.Prior != nil && !method.isV3AE() {
		return nil, fmt.Errorf("method %s has no prior to replace", method)
	}
	d := design{Settings: settings, method: method, values: values, moments: trainedOn}
	if settings.Posterior != "" {
		if !slices.Contains(method.Posteriors(), settings.Posterior) || len(settings.Hidden) == 0 {
			return nil, fmt.Errorf("method %s cannot have the posterior %q; a V3AE may have one of %s",
				method, settings.Posterior, strings.Join(posteriorNames(), ", "))
		}
		d.family = posteriorFamily(settings.Posterior, settings.Latent)
	}
	return method.new(d), nil
}

func (d design) mlp(hidden []int) net.MLP {
	return net.MLP{Hidden: hidden, Activation: net.ELU, BatchNorm: d.method.batchNorm, FanInInit: d.method.fanInInit}
}

// decoded is the named decoder's output for codes z: one for each start and each value of an image, [outputs, codes].
func (d design) decoded(s net.Scope, name string, z *Node, starts ...start) *Node {
	mirrored := slices.Clone(d.Hidden)
	slices.Reverse(mirrored)
	decoder := d.mlp(mirrored)
	if d.FromMoments {
		decoder.OutputGain, decoder.OutputBias = outputGain, d.pixelwise(starts...)
	}
	return decoder.Apply(s.In(name), z, len(starts)*d.values)
}

// mean is the decoder of the pixels' means, [values, codes].
func (d design) mean(s net.Scope, z *Node) *Node { return d.decoded(s, "mean", z, atMean) }

// positive is a decoder of values of at least floor, [values, codes].
func (d design) positive(s net.Scope, name string, z *Node, floor float64, from start) *Node {
	raw := d.decoded(s, name, z, from.beforePositive(floor))
	return AddScalar(net.Positive(raw), floor)
}
