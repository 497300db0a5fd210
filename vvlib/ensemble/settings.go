// Package ensemble is the default model for a table: several networks that each
// predict a mixture of Student-ts, calibrated together on rows that they did not see.
//
// Package vvlib runs it. docs/ensemble.md explains each step, and Settings has what can be changed.
package ensemble

import (
	"fmt"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/student"
)

// Settings describe an ensemble and its training. The defaults depend on the number of rows alone.
type Settings struct {
	// Members is the number of networks: 6, or 10 under 200 rows and 4 from 20,000.
	Members int `json:"members"`
	// Folds is the number of sets of held-out rows. Members are dealt to them in turn, by default two to each.
	Folds int `json:"folds"`
	// Hidden has the width of each hidden layer: two of 96, or of 64 under 2,000 rows.
	Hidden []int `json:"hidden"`
	// Freedom has the degrees of freedom of each component of a member's mixture: 4, 24 and 24.
	// They are even, which makes the CDF cheap. The first component takes the tails.
	Freedom []float64 `json:"freedom"`

	// Bins is the most quantile bins in the piecewise-linear code of a number: 32.
	// A table gets fewer if it has few rows or many numbers. With 0 there is no code.
	Bins int `json:"bins"`
	// CodeScale is how far a code rises across its bin: 2.5, or 3.5 under 2,000 rows. More learns detail sooner.
	CodeScale float64 `json:"code_scale"`
	// Smooth turns the code down by this factor for every other member of a fold: 0.3. Noisy tables favour
	// such members and detailed tables the others, and calibration weighs the two kinds.
	Smooth float64 `json:"smooth"`
	// Whiten adds the numbers' principal components as inputs, where there are rows enough to find them. It is on.
	Whiten bool `json:"whiten"`
	// Plane lets the networks learn the residual of a linear fit, where that is already close. It is on.
	Plane bool `json:"plane"`
	// Warp lets a curved function of the target stand in for it, where that fits better. It is on.
	Warp bool `json:"warp"`
	// Screen turns down the inputs that show no effect, where they are many for the rows. It is on.
	Screen bool `json:"screen"`
	// Effects gives each category a shrunk mean of the target to start from. It is on.
	Effects bool `json:"effects"`
	// Centres is the number of k-means centres from which a row's distance to the training rows is measured:
	// one for each ten rows, up to 64.
	Centres int `json:"centres"`

	// Steps is the length of a member's first round of training. It is 8·√rows, from 400 to 10,000.
	Steps int `json:"steps"`
	// Rounds is the most rounds: 3, or 2 under 200 rows and from 100,000.
	// A member that was still gaining goes on to one that is three times as long.
	Rounds int `json:"rounds"`
	// Batch is the number of rows in a step: 128, or 64 under 2,000 rows and 256 from 100,000.
	Batch int `json:"batch"`
	// Rate is the peak of the first round's learning rate: 0.008, or 0.01 under 2,000 rows.
	Rate float64 `json:"rate"`
	// Decay shrinks the weights by this share of the learning rate in each step: 0.1, or 0.3 under 2,000 rows.
	Decay float64 `json:"decay"`
	// Averaging is each step's share in the running average of the weights that is kept: 0.02.
	// With 0, the weights themselves are kept.
	Averaging float64 `json:"averaging"`
	// Beta weighs each row by its predicted variance to this power (Seitzer et al., 2022): 0.25.
	// It keeps a network from giving up on hard rows.
	Beta float64 `json:"beta"`
	// Calibrate fits the widths and the tails to held-out rows, and the mean to the target's average. It is on.
	Calibrate bool `json:"calibrate"`
}

// The sizes of table at which the defaults change, in rows.
const tinyRows, smallRows, manyRows, hugeRows = 200, 2000, 20_000, 100_000

func defaults(rows int) Settings {
	s := Settings{
		Members: 6, Folds: 3, Hidden: []int{96, 96}, Freedom: []float64{4, 24, 24},
		Bins: 32, CodeScale: 2.5, Smooth: 0.3, Whiten: true, Plane: true, Warp: true, Screen: true, Effects: true,
		Centres: max(1, min(64, rows/10)),
		Rounds:  3, Batch: 128, Rate: 8e-3, Decay: 0.1, Averaging: 0.02, Beta: 0.25, Calibrate: true,
	}
	const leastSteps, mostSteps, stepsPerRoot = 400, 10_000, 8
	s.Steps = max(leastSteps, min(mostSteps, int(stepsPerRoot*math.Sqrt(float64(rows)))))
	if rows < tinyRows {
		s.Members, s.Folds, s.Rounds = 10, 5, 2
	}
	if rows < smallRows {
		s.Hidden, s.CodeScale = []int{64, 64}, 3.5
		s.Batch, s.Rate, s.Decay = 64, 1e-2, 0.3
	}
	if rows >= manyRows {
		s.Members, s.Folds = 4, 2
	}
	if rows >= hugeRows {
		s.Batch, s.Rounds = 256, 2
	}
	return s
}

// validate guards a stored model's settings too, since they size its graph.
func (s Settings) validate() error {
	const mostMembers, mostUnits, mostLayers, mostBins, mostRounds = 64, 4096, 64, 256, 8
	within := func(low, high int, values ...int) bool {
		return !slices.ContainsFunc(values, func(n int) bool { return n < low || n > high })
	}
	badNu := func(nu float64) bool { return math.Mod(nu, 2) != 0 || nu < 4 || nu > student.MaxNu }
	sound := within(1, mostMembers, s.Members) && within(1, s.Members, s.Folds) &&
		within(1, mostUnits, s.Hidden...) && within(1, mostLayers, len(s.Hidden)) &&
		within(1, len(startingOffsets), len(s.Freedom)) && !slices.ContainsFunc(s.Freedom, badNu) &&
		within(0, mostBins, s.Bins, s.Centres-1) && within(1, mostRounds, s.Rounds)
	if !sound {
		return fmt.Errorf("the ensemble's settings are out of range: %+v", s)
	}
	if !(s.Rate > 0) || s.Batch < 1 || s.Steps < 1 {
		return fmt.Errorf("the rate (%g), batch (%d) and steps (%d) must be positive", s.Rate, s.Batch, s.Steps)
	}
	return nil
}

func (s Settings) isSmooth(member int) bool { return member/s.Folds%2 == 1 }

// dealt lists the members that fall to one of that many folds or workers.
func (s Settings) dealt(to, among int) (members []int) {
	for member := to; member < s.Members; member += among {
		members = append(members, member)
	}
	return members
}
