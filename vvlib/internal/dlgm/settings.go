// Package dlgm holds the models of binary images on which the VGP is compared
// with other inference: deep latent Gaussian models, and DRAW.
package dlgm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Methods lists the models: an inference and a number of stochastic layers, and then DRAW.
// On a laptop the costly inferences get fewer steps, and so do their "-short" companions.
func Methods() []string {
	return []string{
		"vae-1", "vgp-1", "vae-2", "vgp-2",
		"vae-1-short", "iwae-1", "flow-1", "hvi-1", "vgp-1-short",
		"vae-2-short", "iwae-2", "flow-2", "hvi-2", "vgp-2-short",
		"draw", "draw-vgp",
	}
}

// Long tells whether a method gets the laptop budget's longer training.
func Long(method string) bool {
	return slices.Contains([]string{"vae-1", "vgp-1", "vae-2", "vgp-2"}, method)
}

// Settings describe a model and its training. Start from Defaults.
type Settings struct {
	Method string `json:"method"`
	// Units is the width of the layers next to the image. Those between two stochastic layers have half.
	Units      int            `json:"units"`
	Activation net.Activation `json:"activation"`
	// Latents are the sizes of the stochastic layers, from the image up. DRAW has one, for each glimpse.
	Latents []int `json:"latents"`

	Importance int `json:"importance"` // Draws in the bound that is trained.
	FlowLength int `json:"flow_length"`
	Leapfrogs  int `json:"leapfrogs"`
	// Points and Inputs are the VGP's m and c.
	Points int `json:"points"`
	Inputs int `json:"inputs"`

	// DRAW's steps, and the sides of the patches that it reads and writes.
	Glimpses int `json:"glimpses,omitempty"`
	Read     int `json:"read,omitempty"`
	Write    int `json:"write,omitempty"`

	// Dynamic draws each training pixel anew, with its value as the probability.
	Dynamic bool    `json:"dynamic"`
	Batch   int     `json:"batch"`
	Steps   int     `json:"steps"`
	Rate    float64 `json:"rate"`
	// WarmUp is the share of the steps over which all of the bound but log p(x|z) is faded in,
	// so that the prior does not switch units off before the decoder has a use for them.
	WarmUp float64 `json:"warm_up"`
}

// Defaults gives every deep latent Gaussian model the same networks, and so for the two DRAWs.
func Defaults(method string, budget train.Budget) (Settings, error) {
	if !slices.Contains(Methods(), method) {
		return Settings{}, fmt.Errorf("unknown method %q; the methods are %s", method, strings.Join(Methods(), ", "))
	}
	s := Settings{Method: method, Units: 200, Latents: []int{50}, Importance: 1, FlowLength: 80, Leapfrogs: 8, Points: 100, Inputs: 10, Batch: 100, Activation: net.ELU, WarmUp: 0.3}
	if strings.Contains(method, "-2") {
		s.Latents = []int{100, 50}
	}
	if strings.HasPrefix(method, "iwae") {
		s.Importance = 50
	}
	switch budget {
	case train.Paper:
		s.Steps, s.Rate, s.Points, s.Activation = 500_000, 5e-4, 500, net.Hyperbolic
		if strings.HasSuffix(method, "-short") {
			s.Steps /= 10
		}
	case train.Laptop:
		s.Steps, s.Rate = 2500, 3e-3
		if Long(method) {
			s.Steps = 16_000
		}
	case train.Quick:
		s.Steps, s.Rate, s.Batch, s.Units, s.Points, s.Inputs = 400, 5e-3, 32, 64, 20, 4
		s.Importance, s.FlowLength, s.Leapfrogs = min(s.Importance, 5), 4, 2
		s.Latents = []int{16, 8}[2-len(s.Latents):]
	default:
		return s, fmt.Errorf("unknown budget %q; choose from quick, laptop, paper", budget)
	}
	if s.isDRAW() {
		s.sizeDRAW(budget)
	}
	return s, nil
}

func (s Settings) isDRAW() bool { return strings.HasPrefix(s.Method, "draw") }

// sizeDRAW gives fewer glimpses larger patches.
func (s *Settings) sizeDRAW(budget train.Budget) {
	switch budget {
	case train.Paper:
		s.Glimpses, s.Read, s.Write, s.Units, s.Latents, s.Steps, s.Rate = 64, 2, 5, 256, []int{100}, 50_000, 3e-4
	case train.Laptop:
		s.Glimpses, s.Read, s.Write, s.Units, s.Latents, s.Steps, s.Batch = 8, 8, 10, 128, []int{10}, 3000, 64
		s.Inputs = 3
	case train.Quick:
		s.Glimpses, s.Read, s.Write, s.Units, s.Latents = 3, 5, 6, 32, []int{4}
	}
}

func (s Settings) family() infer.Family {
	start, hidden := infer.MeanField{Std: 0.5}, []int{s.Units / 2}
	switch {
	case strings.HasPrefix(s.Method, "flow"):
		return infer.Flow{MeanField: start, Length: s.FlowLength}
	case strings.HasPrefix(s.Method, "hvi"):
		return infer.Hamiltonian{MeanField: start, Steps: s.Leapfrogs, Hidden: hidden}
	case strings.Contains(s.Method, "vgp"):
		return infer.VGP{Points: s.Points, Inputs: s.Inputs, Spread: 0.15, Std: start.Std, Hidden: hidden}
	}
	return start
}
