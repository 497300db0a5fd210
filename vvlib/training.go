package vvlib

import (
	"fmt"
	"math"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/train"
)

// Training records how a model was fitted.
type Training struct {
	Seed        uint64 `json:"seed"`
	Backend     string `json:"backend"`
	Rows        int    `json:"rows"`
	HeldOutRows int    `json:"held_out_rows"`
	// Unlabelled counts the rows that were left out for lack of a target.
	Unlabelled int `json:"unlabelled,omitempty"`
	// Members is the size of an ensemble. The steps and the curve are then its first
	// member's, and Best's score is that of all, calibrated.
	Members int              `json:"members,omitempty"`
	Stop    train.StopReason `json:"stop"`
	Steps   int              `json:"steps"`
	// Best is the check whose weights were kept. Scores are held-out log
	// likelihoods in the targets' units; Best's is optimistic, since it was chosen.
	Best train.Check `json:"best"`
	// Curve is an even sample of the checks.
	Curve []train.Check `json:"curve"`
}

func summarize(task estimator.Task, fitted estimator.Fitted, unlabelled int) Training {
	inTargetUnits := func(c train.Check) train.Check {
		for _, target := range task.Schema.Targets {
			c.Score -= math.Log(target.Std)
		}
		return c
	}
	report := fitted.Report
	t := Training{
		Seed:        task.Seed,
		Backend:     fitted.Backend,
		Rows:        len(task.Training),
		HeldOutRows: task.HeldOut(),
		Unlabelled:  unlabelled,
		Members:     fitted.Members,
		Stop:        report.Stop,
		Steps:       report.Steps,
		Best:        inTargetUnits(report.Best),
	}
	const mostPoints = 400
	for i := 0; i < len(report.Checks); i += 1 + len(report.Checks)/mostPoints {
		if c := report.Checks[i]; !math.IsNaN(c.Score) && !math.IsInf(c.Score, 0) {
			t.Curve = append(t.Curve, inTargetUnits(c))
		}
	}
	return t
}

// String describes the fit in a sentence.
func (t Training) String() string {
	rows := fmt.Sprint(t.Rows, " rows")
	if t.Unlabelled > 0 {
		rows += fmt.Sprintf(" (%d more had no target)", t.Unlabelled)
	}
	if t.Members > 0 {
		return fmt.Sprintf("trained as %d networks on %s on %s; their LL on the %d rows that they held out is %.3f",
			t.Members, rows, t.Backend, t.HeldOutRows, t.Best.Score)
	}
	return fmt.Sprintf("trained on %s for %d steps (%s) on %s; kept step %d, whose LL on the %d held-out rows is %.3f",
		rows, t.Steps, t.Stop, t.Backend, t.Best.Step, t.HeldOutRows, t.Best.Score)
}
