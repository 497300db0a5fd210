package train

import (
	"errors"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/net"
)

// ErrDiverged reports that the weights stopped being finite numbers.
var ErrDiverged = errors.New("training diverged")

// StopReason says why training ended.
type StopReason string

// The reasons for stopping. Run returns an error with the last two.
const (
	Converged StopReason = "converged"
	StepLimit StopReason = "step limit"
	Canceled  StopReason = "canceled"
	Diverged  StopReason = "diverged"
)

// Check is the mean score of the held-out rows after a number of steps.
type Check struct {
	Step  int     `json:"step"`
	Score float64 `json:"score"`
}

// Report is the outcome of a run.
type Report struct {
	Stop  StopReason
	Steps int
	// Weights are those of the Best check, or the last where nothing was checked.
	Weights net.Weights
	Last    net.Weights // The weights after the last step.
	Best    Check       // The last check that improved; its score is −Inf if none did.
	Checks  []Check
}

// PeakScore is the highest score of any check. It exceeds Best's by at most MinDelta.
func (r Report) PeakScore() float64 {
	peak := math.Inf(-1)
	for _, c := range r.Checks {
		if c.Score > peak {
			peak = c.Score
		}
	}
	return peak
}

// after counts the report's steps on from those of an earlier run.
func (r Report) after(steps int) Report {
	r.Steps += steps
	if r.Best.Step > 0 {
		r.Best.Step += steps
	}
	r.Checks = slices.Clone(r.Checks)
	for i := range r.Checks {
		r.Checks[i].Step += steps
	}
	return r
}
