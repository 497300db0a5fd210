package dlgm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/infer"
)

// method is a generative model and a way to infer its latents.
type method struct {
	name   string
	layers int // Stochastic ones; 0 is DRAW.
	family func(Settings) infer.Family
	// weighted trains on the importance-weighted bound of several draws.
	weighted bool
	length   length
	// cost is the time of a step under inEqualTime, in steps of the VGP with as many layers.
	// Each is the median of three timings on one core, with the Go backend.
	cost float64
	// vary, if not nil, changes the budget's settings for an ablation.
	vary func(*Settings)
}

// length says which of a budget's numbers of steps a method gets.
type length int

const (
	full   length = iota // The VAE and the VGP, whose steps are cheap.
	costly               // Inference whose step costs several times as much.
	short                // A companion of the costly ones, with a cheap step.
)

var methods = []method{
	{name: "vae-1", layers: 1, family: meanField},
	{name: "vgp-1", layers: 1, family: vgp},
	{name: "vae-2", layers: 2, family: meanField},
	{name: "vgp-2", layers: 2, family: vgp},

	{name: "vae-1-short", layers: 1, family: meanField, length: short},
	{name: "iwae-1", layers: 1, family: meanField, length: costly, cost: 2.3, weighted: true},
	{name: "flow-1", layers: 1, family: flow, length: costly, cost: 1.4},
	{name: "hvi-1", layers: 1, family: hamiltonian, length: costly, cost: 2.2},
	{name: "vgp-1-short", layers: 1, family: vgp, length: short},

	{name: "vae-2-short", layers: 2, family: meanField, length: short},
	{name: "iwae-2", layers: 2, family: meanField, length: costly, cost: 2.6, weighted: true},
	{name: "flow-2", layers: 2, family: flow, length: costly, cost: 3},
	{name: "hvi-2", layers: 2, family: hamiltonian, length: costly, cost: 2.4},
	{name: "vgp-2-short", layers: 2, family: vgp, length: short},

	// Ablations of the short VGPs. The first three are the paper's choices, as we recall them.
	{name: "vgp-1-m500", layers: 1, family: vgp, length: short, vary: func(s *Settings) { s.Points = 500 }},
	{name: "vgp-1-cd", layers: 1, family: vgp, length: short, vary: func(s *Settings) { s.Inputs = 0 }},
	{name: "vgp-1-paper-r", layers: 1, family: factorisedVGP, length: short},
	{name: "vgp-1-no-gp", layers: 1, family: linearVGP, length: short},
	{name: "vgp-1-deep-r", layers: 1, family: vgp, length: short, vary: deepAuxiliary},
	{name: "vgp-2-deep-r", layers: 2, family: vgp, length: short, vary: deepAuxiliary},

	{name: "draw", family: meanField, length: costly},
	{name: "draw-vgp", family: vgp, length: costly},
}

func deepAuxiliary(s *Settings) { s.Auxiliary = []int{s.Units, s.Units} }

// Methods lists the names of the models.
func Methods() []string { return xslices.Map(methods, func(m method) string { return m.name }) }

func methodNamed(name string) (method, error) {
	i := slices.Index(Methods(), name)
	if i < 0 {
		return method{}, fmt.Errorf("unknown method %q; the methods are %s", name, strings.Join(Methods(), ", "))
	}
	return methods[i], nil
}

func (m method) isDRAW() bool { return m.layers == 0 }

// Where every family starts: the std of its mean-field factors, and the VGP's spread around them.
const startingStd, startingSpread = 0.5, 0.15

func meanField(Settings) infer.Family { return infer.MeanField{Std: startingStd} }

func flow(s Settings) infer.Family {
	return infer.Flow{MeanField: infer.MeanField{Std: startingStd}, Length: s.FlowLength}
}

func hamiltonian(s Settings) infer.Family {
	return infer.Hamiltonian{MeanField: infer.MeanField{Std: startingStd}, Steps: s.Leapfrogs, Hidden: s.auxiliaryLayers()}
}

func vgp(s Settings) infer.Family { return usualVGP(s) }

func factorisedVGP(s Settings) infer.Family {
	family := usualVGP(s)
	family.Factorised = true
	family.Spread, family.Std = startingStd, 0 // The GP must start far wider than the factors.
	return family
}

func linearVGP(s Settings) infer.Family {
	family := usualVGP(s)
	family.Linear = true
	return family
}

func usualVGP(s Settings) infer.VGP {
	return infer.VGP{
		Points: s.Points, Inputs: s.Inputs, Spread: startingSpread, Std: startingStd, Hidden: s.auxiliaryLayers(),
	}
}
