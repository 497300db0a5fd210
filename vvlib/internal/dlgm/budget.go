package dlgm

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// budget gives every deep latent Gaussian model the same networks, and so for the two DRAWs.
type budget struct {
	name train.Budget
	// shared has the Latents of a model with two layers, whose top one is that of a
	// model with one. Its Importance is IWAE's. Steps come from the field below.
	shared Settings
	steps  map[length]int
	// equalTime gives a costly method the time of the VGP, and not those steps; see inEqualTime.
	equalTime bool
	draw      drawBudget
	// A method of full length is scored by the first, and any other by the second.
	thorough, brief Evaluation
}

// drawBudget is what DRAW changes. Fewer glimpses need larger patches.
type drawBudget struct {
	glimpses, read, write int
	units, latent, inputs int
	batch, steps          int
	rate                  float64
}

const allImages = math.MaxInt

var budgets = []budget{
	{
		name: train.Quick,
		shared: Settings{
			Units: 64, Activation: net.ELU, Latents: []int{16, 8},
			Importance: 5, FlowLength: 4, Leapfrogs: 2, Points: 20, Inputs: 4,
			Batch: 32, Rate: 5e-3, WarmUp: 0.3,
		},
		steps: map[length]int{full: 400, costly: 400, short: 400},
		draw: drawBudget{
			glimpses: 3, read: 5, write: 6, units: 32, latent: 4, inputs: 4, batch: 32, steps: 400, rate: 5e-3,
		},
		thorough: Evaluation{Draws: 250, TestImages: 100, HeldOutImages: 100},
		brief:    Evaluation{Draws: 250, TestImages: 100, HeldOutImages: 100},
	},
	{
		name: train.Laptop,
		shared: Settings{
			Units: 200, Activation: net.ELU, Latents: []int{100, 50},
			Importance: 50, FlowLength: 80, Leapfrogs: 8, Points: 100, Inputs: 10,
			Batch: 100, Rate: 3e-3, WarmUp: 0.3,
		},
		steps: map[length]int{full: 16_000, costly: 2500, short: 2500},
		draw: drawBudget{
			glimpses: 8, read: 8, write: 10, units: 128, latent: 10, inputs: 3, batch: 64, steps: 3000, rate: 3e-3,
		},
		thorough: Evaluation{Draws: 1000, TestImages: allImages, HeldOutImages: 2000},
		brief:    Evaluation{Draws: 250, TestImages: 2000, HeldOutImages: 2000},
	},
	{
		name: train.Long,
		shared: Settings{
			Units: 200, Activation: net.SiLU, Latents: []int{100, 50},
			Importance: 50, FlowLength: 80, Leapfrogs: 8, Points: 100, Inputs: 10,
			Batch: 256, Rate: 8e-3, Cooldown: 0.7, WarmUp: 0.1, Whiten: true, Beta2: 0.98, Decay: 0.01,
		},
		steps: map[length]int{full: 20_000, costly: 20_000, short: 2500}, equalTime: true,
		draw: drawBudget{
			glimpses: 8, read: 8, write: 10, units: 128, latent: 10, inputs: 3, batch: 64, steps: 10_000, rate: 6e-3,
		},
		thorough: Evaluation{Draws: 5000, TestImages: allImages, Refined: 1000, HeldOutImages: allImages},
		brief:    Evaluation{Draws: 5000, TestImages: allImages, Refined: 100, HeldOutImages: 1000},
	},
	{
		name: train.Paper,
		shared: Settings{
			Units: 200, Activation: net.Hyperbolic, Latents: []int{100, 50},
			Importance: 50, FlowLength: 80, Leapfrogs: 8, Points: 500, Inputs: 10,
			Batch: 100, Rate: 5e-4, WarmUp: 0.3,
		},
		steps: map[length]int{full: 500_000, costly: 500_000, short: 50_000},
		draw: drawBudget{
			glimpses: 64, read: 2, write: 5, units: 256, latent: 100, inputs: 10, batch: 100, steps: 50_000, rate: 3e-4,
		},
		thorough: Evaluation{Draws: 5000, TestImages: allImages, HeldOutImages: allImages},
		brief:    Evaluation{Draws: 5000, TestImages: allImages, HeldOutImages: allImages},
	},
}

// Defaults returns how a method is trained and scored under a budget.
func Defaults(name string, under train.Budget) (Settings, Evaluation, error) {
	m, err := methodNamed(name)
	if err != nil {
		return Settings{}, Evaluation{}, err
	}
	names := xslices.Map(budgets, func(b budget) string { return string(b.name) })
	i := slices.Index(names, string(under))
	if i < 0 {
		return Settings{}, Evaluation{}, fmt.Errorf("unknown budget %q; choose from %s", under, strings.Join(names, ", "))
	}
	b := budgets[i]
	if m.length == full {
		return b.settings(m), b.thorough, nil
	}
	return b.settings(m), b.brief, nil
}

func (b budget) settings(m method) Settings {
	s := b.shared
	s.Method, s.Steps = m.name, b.steps[m.length]
	s.Latents = slices.Clone(s.Latents[len(s.Latents)-m.layers:])
	if !m.weighted {
		s.Importance = 1
	}
	if b.equalTime && m.cost > 0 {
		s = b.inEqualTime(m, s)
	}
	if m.vary != nil {
		m.vary(&s)
	}
	if m.isDRAW() {
		d := b.draw
		s.Glimpses, s.Read, s.Write = d.glimpses, d.read, d.write
		s.Units, s.Latents, s.Inputs = d.units, []int{d.latent}, d.inputs
		s.Batch, s.Steps, s.Rate = d.batch, d.steps, d.rate
	}
	return s
}

// inEqualTime starts a costly method from the trained VAE of as many layers, which takes about half of the
// VGP's time, and gives it the other half. From scratch it would see each image only a few times.
func (b budget) inEqualTime(m method, s Settings) Settings {
	const (
		timeLeft = 0.5
		batch    = 64 // A small one makes more steps of that time.
		rate     = 1e-3
	)
	s.Start = new(b.settings(method{name: fmt.Sprint("vae-", m.layers), layers: m.layers}))
	s.Steps = int(timeLeft * float64(s.Steps) / m.cost)
	s.Batch, s.Rate, s.WarmUp = batch, rate, 0
	return s
}
