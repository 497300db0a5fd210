// Package ensemble is the default model for a table: several networks that each
// predict a mixture of Student-ts, calibrated together on rows that they did not see.
//
// It works on standardised numbers; package vvlib prepares them.
package ensemble

import (
	"fmt"
	"math"
	"slices"
)

// smallRows is the size below which the networks are small.
const smallRows = 2000

// Settings describe an ensemble and its training.
type Settings struct {
	// Members are dealt in turn to Folds, each with held-out rows of its own.
	Members int   `json:"members"`
	Folds   int   `json:"folds"`
	Hidden  []int `json:"hidden"`
	// Freedom has the degrees of freedom of each component of a member's mixture.
	// They are even, which makes quantiles cheap.
	Freedom []float64 `json:"freedom"`

	// Numbers is how many inputs, from the first on, are standardised numbers. The rest are 0 or 1.
	Numbers int `json:"numbers"`
	// Each number also gets a piecewise-linear code over Bins quantiles, of height CodeScale.
	Bins      int     `json:"bins"`
	CodeScale float64 `json:"code_scale"`
	// Whiten adds the numbers' principal components at unit variance.
	Whiten bool `json:"whiten"`
	// Plane lets the networks learn the residual of a linear fit, where that is already close.
	Plane bool `json:"plane"`
	// Centres mark where the data are.
	Centres int `json:"centres"`

	Steps int     `json:"steps"`
	Batch int     `json:"batch"`
	Rate  float64 `json:"rate"`
	Decay float64 `json:"decay"`
	// Averaging is each step's share in the running average of the weights that is kept; 0 keeps the weights themselves.
	Averaging float64 `json:"averaging"`
	// Beta weighs each row by its predicted variance to this power (Seitzer et al., 2022).
	Beta      float64 `json:"beta"`
	Calibrate bool    `json:"calibrate"`
}

// defaults depend on a table's size, and on nothing else of it.
func defaults(rows, numbers int) Settings {
	s := Settings{
		Members: 6, Folds: 3, Hidden: []int{96, 96}, Freedom: []float64{4, 24, 24},
		Numbers: numbers, Bins: 16, CodeScale: 2.5, Whiten: numbers <= 32 && rows >= 100*numbers, Plane: true,
		Centres: max(1, min(64, rows/10)),
		Batch:   128, Rate: 8e-3, Decay: 0.1, Averaging: 0.02, Beta: 0.25, Calibrate: true,
	}
	s.Steps = max(2000, min(40_000, int(65*math.Sqrt(float64(rows)))))
	switch {
	case rows < 200:
		s.Members, s.Folds, s.Steps = 10, 5, 1000
	case rows >= 100_000:
		s.Members, s.Folds, s.Batch = 4, 1, 256
	case rows >= 4000:
		s.Members, s.Folds = 4, 1
	}
	if rows < smallRows {
		s.Hidden, s.Batch = []int{64, 64}, 64
	} else {
		s.Rate, s.CodeScale = 4e-3, 1.5
	}
	for s.Bins*numbers > 360 {
		s.Bins /= 2
	}
	if s.Bins < 2 {
		s.Bins = 0
	}
	return s
}

// validate guards a stored model's settings too, since they size its graph.
func (s Settings) validate(inputs int) error {
	outside := func(low, high int, values ...int) bool {
		return slices.ContainsFunc(values, func(n int) bool { return n < low || n > high })
	}
	badNu := func(nu float64) bool { return math.Mod(nu, 2) != 0 || nu < 4 || nu > 32 }
	if outside(1, 64, s.Members) || outside(1, 5, len(s.Freedom)) || outside(1, s.Members, s.Folds) || outside(1, 4096, s.Hidden...) ||
		outside(0, inputs, s.Numbers) || outside(0, 256, s.Bins, s.Centres-1) || slices.ContainsFunc(s.Freedom, badNu) {
		return fmt.Errorf("the ensemble's settings are out of range: %+v", s)
	}
	if !(s.Rate > 0) || s.Batch < 1 || s.Steps < 1 {
		return fmt.Errorf("the rate (%g), batch (%d) and steps (%d) must be positive", s.Rate, s.Batch, s.Steps)
	}
	return nil
}
