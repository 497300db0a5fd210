// Package regress holds the paper's regression methods.
//
// It works on numbers as they are given; package vvlib standardises them, holds
// rows out and stores models.
package regress

import (
	"github.com/vv/vv/vvlib/internal/locality"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/prior"
)

// Settings describe a model and its training. Start from Defaults.
type Settings struct {
	Method string `json:"method"`

	// MLP is the network behind each function of the inputs, unless Network is set.
	MLP     net.MLP     `json:"mlp"`
	Network net.Network `json:"-"`

	// PriorOptions configure a Gamma-Normal method's prior, unless Prior replaces it.
	PriorOptions prior.Options `json:"prior"`
	Prior        prior.Prior   `json:"-"`

	// Draws is the number of Monte-Carlo draws of each precision. A mixture prior
	// over one or two targets uses quadrature instead, unless AlwaysDraw is set
	// or the prior asks for draws.
	Draws      int  `json:"draws"`
	AlwaysDraw bool `json:"always_draw,omitempty"`

	Rate  float64 `json:"rate"`  // Adam's learning rate; for Detlefsen, that of the mean.
	Batch int     `json:"batch"` // Rows in a batch.
	Steps int     `json:"steps"` // The budget, which is rounded to whole epochs.

	// Training stops after Patience held-out checks in a row that gain no more
	// than MinDelta nats. With a Patience of 0, nothing is held out or checked.
	Patience int     `json:"patience"`
	MinDelta float64 `json:"min_delta"`

	// Detlefsen holds the settings of Detlefsen, Jørgensen and Hauberg (2019), which other methods ignore.
	Detlefsen struct {
		// WarmUp is the share of the budget in which only the mean is trained. The default is ½.
		WarmUp float64 `json:"warm_up"`
		// VarianceRate is the learning rate of the variance. The default is 10⁻⁴.
		VarianceRate float64 `json:"variance_rate"`
		// Centres is the number of k-means centres. Far from all of them, the variance
		// returns to a fixed value. The default is 500.
		Centres int `json:"centres"`
		// MeanBatches and VarianceBatches draw the nearby rows of a step after the warm-up.
		// The defaults are 40 of one row's 50 neighbours, and all 10 neighbours of two rows.
		MeanBatches     locality.Sampler `json:"mean_batches"`
		VarianceBatches locality.Sampler `json:"variance_batches"`
		// Repeat makes each iteration take enough steps to see most rows. The default is one step.
		Repeat bool `json:"repeat,omitempty"`
		// Misscaled trains with the original toy code's sums, which lack a factor of
		// ½ and make the standard deviation √2 too large. It is off by default.
		Misscaled bool `json:"misscaled,omitempty"`
	} `json:"detlefsen,omitzero"`
}

// Defaults returns the paper's settings for a method on a table of that many rows.
func Defaults(method string, rows int) (Settings, error) {
	m, err := MethodNamed(method)
	if err != nil {
		return Settings{}, err
	}
	s := Settings{
		Method:       m.Name,
		MLP:          net.MLP{Hidden: []int{50}, Activation: net.ELU},
		PriorOptions: prior.Options{Components: 100, Shape: 1, Rate: 1e-3},
		Draws:        20,
		Rate:         1e-3, Batch: 256, Steps: 20_000,
		Patience: 50, MinDelta: 1e-4,
	}
	if rows > 9000 {
		s.Steps = 100_000
	}
	if m.adjust != nil {
		m.adjust(&s)
	}
	return s, nil
}

func (s Settings) network() net.Network {
	if s.Network != nil {
		return s.Network
	}
	return s.MLP
}
