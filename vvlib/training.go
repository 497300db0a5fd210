package vvlib

import (
	"fmt"
	"math"

	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/train"
)

// Training records how a model was fitted.
type Training struct {
	Seed        uint64           `json:"seed"`
	Backend     string           `json:"backend"`
	Rows        int              `json:"rows"`
	HeldOutRows int              `json:"held_out_rows"`
	Stop        train.StopReason `json:"stop"`
	Steps       int              `json:"steps"`
	// Best is the check whose weights were kept. Scores are held-out log
	// likelihoods in the targets' units; Best's is optimistic, since it was chosen.
	Best train.Check `json:"best"`
	// Curve is an even sample of the checks.
	Curve []train.Check `json:"curve"`
}

func summarize(report train.Report, s schema, run regress.Run, device string) Training {
	inTargetUnits := func(c train.Check) train.Check {
		for _, target := range s.Targets {
			c.Score -= math.Log(target.Std)
		}
		return c
	}
	t := Training{
		Seed: run.Seed, Backend: device, Rows: run.Train.Shape().Rows, HeldOutRows: run.HeldOut.Shape().Rows,
		Stop: report.Stop, Steps: report.Steps, Best: inTargetUnits(report.Best),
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
	return fmt.Sprintf("trained on %d rows for %d steps (%s) on %s; kept step %d, whose LL on the %d held-out rows is %.3f",
		t.Rows, t.Steps, t.Stop, t.Backend, t.Best.Step, t.HeldOutRows, t.Best.Score)
}
