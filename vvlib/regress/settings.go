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
	// Method is the Name of one of Methods or LaterMethods.
	Method string `json:"method"`

	// MLP is the network behind each function of the inputs. The default has one layer of 50 ELU units.
	MLP net.MLP `json:"mlp"`
	// Network, if not nil, takes the place of MLP.
	Network net.Network `json:"-"`

	// PriorOptions configure a Gamma-Normal method's prior. The default is Gamma(1, 0.001),
	// or 100 components for a mixture.
	PriorOptions prior.Options `json:"prior"`
	// Prior, if not nil, takes the place of the method's own.
	Prior prior.Prior `json:"-"`

	// Draws is the number of Monte-Carlo draws of each precision. More give a steadier
	// gradient and a slower step. The default is 20.
	Draws int `json:"draws"`
	// AlwaysDraw keeps the draws where, by default, quadrature replaces them: for a mixture
	// prior with fixed pseudo-inputs or none, over one or two targets.
	AlwaysDraw bool `json:"always_draw,omitempty"`

	// Rate is Adam's learning rate. The default is 0.001, and 0.01 for Detlefsen's mean.
	Rate float64 `json:"rate"`
	// Batch is the number of rows in a step. The default is 256.
	Batch int `json:"batch"`
	// Steps is the most steps to take, rounded to whole epochs. The default is 20,000,
	// and 100,000 for more than 9,000 rows.
	Steps int `json:"steps"`

	// Patience stops training after that many held-out checks in a row without a gain.
	// The default is 50, and with 0 nothing is checked.
	Patience int `json:"patience"`
	// MinDelta is the least gain that counts, in nats. The default is 10⁻⁴, and 0 for Detlefsen.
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
	m, err := methodNamed(method)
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
	const largeRows = 9000 // The paper trains longer on larger sets than this.
	if rows > largeRows {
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
