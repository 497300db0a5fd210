package vae

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/prior"
)

// Method is a way to give pixels a variance.
type Method struct {
	Name  string
	Label string // As the paper prints it.

	paper      published
	components int // Of a mixture prior.
	batchNorm  bool
	new        func(design) learner
}

// published is how the authors trained a method.
type published struct {
	batch, epochs, patience int
	rate, clip, minDelta    float64
}

// Methods lists the paper's seventeen methods, in its order.
func Methods() []Method {
	usual := published{batch: 250, epochs: 1000, patience: 50, rate: 5e-5, minDelta: 0.5}
	method := func(name, label string, of func(design) decoder) Method {
		return Method{Name: name, Label: label, paper: usual, batchNorm: strings.HasSuffix(name, "-bn"), new: func(d design) learner {
			return autoencoder{d, of(d)}
		}}
	}
	joint := func(d design) decoder { return gaussian{design: d} }
	split := func(d design) decoder { return gaussian{design: d, split: true} }
	methods := []Method{
		method("fixed-1", "Fixed-Var. VAE (1.0)", func(d design) decoder { return fixed{d, 1} }),
		method("fixed-0.001", "Fixed-Var. VAE (0.001)", func(d design) decoder { return fixed{d, 0.001} }),
		method("vae", "VAE", joint),
		method("vae-bn", "VAE + BN", joint),
		method("vae-split", "VAE-Split", split),
		method("vae-split-bn", "VAE-Split + BN", split),
		{Name: "detlefsen", Label: "Detlefsen", paper: published{batch: 250, epochs: 100, rate: 1e-4}, new: func(d design) learner { return detlefsen{d} }},
		method("map", "MAP-VAE", func(d design) decoder { return mapVAE{gaussian{design: d, split: true}} }),
		method("student", "Student-VAE", func(d design) decoder { return student{d} }),
	}
	for _, kind := range prior.Kinds() {
		mixture := kind.Name != "vap" && kind.Name != "standard"
		if kind.Name == "standard" {
			kind.Name, kind.Label = "gamma", "Gamma"
		}
		m := method("v3ae-"+kind.Name, "V3AE-"+kind.Label, func(d design) decoder { return newV3AE(d, kind, mixture) })
		if mixture {
			m.paper, m.components = published{batch: 125, epochs: 500, patience: 25, rate: 5e-5, clip: 5, minDelta: 0.5}, pseudoImages
		}
		if kind.Name == "vbem-star" {
			m.components = 10
		}
		methods = append(methods, m)
	}
	return methods
}

// MethodNames lists the names of Methods.
func MethodNames() []string {
	var names []string
	for _, m := range Methods() {
		names = append(names, m.Name)
	}
	return names
}

// MethodNamed finds a method, in any letter case.
func MethodNamed(name string) (Method, error) {
	if i := slices.Index(MethodNames(), strings.ToLower(name)); i >= 0 {
		return Methods()[i], nil
	}
	return Method{}, fmt.Errorf("unknown method %q; the methods are %s", name, strings.Join(MethodNames(), ", "))
}

// learner is a method at a given size.
//
// Images are the last axis. Where each has n draws, draw k of all the images
// comes before draw k+1, in n·images columns.
type learner interface {
	// reconstruct gives n components of the posterior predictive of x [values, images].
	reconstruct(s net.Scope, x *Node, n int, from net.Noise) pixels
	// drawCode gives one code for each image.
	drawCode(s net.Scope, x *Node, from net.Noise) *Node
	// generate gives the pixels of codes z [latent, images].
	generate(s net.Scope, z *Node, from net.Noise) pixels
	// phases are trained in order, each from the state that the last one left.
	phases() []phase
}

// design is what every learner is built from.
type design struct {
	Settings
	values    int // In one image.
	batchNorm bool
	fanInInit bool
	family    infer.Family // Nil for the paper's posterior.
}

func newLearner(settings Settings, values int) (learner, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	m, err := MethodNamed(settings.Method)
	if err != nil {
		return nil, err
	}
	if settings.Prior != nil && !strings.HasPrefix(m.Name, "v3ae") {
		return nil, fmt.Errorf("method %s has no prior to replace", m.Name)
	}
	if settings.Posterior != "" && (settings.family() == nil || !strings.HasPrefix(m.Name, "v3ae") || len(settings.Hidden) == 0) {
		return nil, fmt.Errorf("method %s cannot have the posterior %q; a V3AE may have one of %s", m.Name, settings.Posterior, strings.Join(Posteriors(), ", "))
	}
	return m.new(design{Settings: settings, values: values, batchNorm: m.batchNorm, fanInInit: m.Name == "detlefsen", family: settings.family()}), nil
}

func (d design) mlp(hidden []int) net.MLP {
	return net.MLP{Hidden: hidden, Activation: net.ELU, BatchNorm: d.batchNorm, FanInInit: d.fanInInit}
}

// decoded is the named decoder's output for codes z, [outputs, codes].
func (d design) decoded(s net.Scope, name string, z *Node, outputs int) *Node {
	mirrored := slices.Clone(d.Hidden)
	slices.Reverse(mirrored)
	return d.mlp(mirrored).Apply(s.In(name), z, outputs)
}

// function is a decoder with one output for each value of an image.
func (d design) function(s net.Scope, name string, z *Node) *Node {
	return d.decoded(s, name, z, d.values)
}

// positive is a function of at least floor.
func (d design) positive(s net.Scope, name string, z *Node, floor float64) *Node {
	return AddScalar(net.Positive(d.function(s, name, z)), floor)
}
