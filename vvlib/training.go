package vvlib

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/predictive"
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
	// Targets judges each target on the held-out rows. A model of format 1 has none.
	Targets []HeldOutScores `json:"targets,omitempty"`
	// Notes say what else the fit decided, such as which rows it left out as absurd.
	Notes []string `json:"notes,omitempty"`
}

// HeldOutScores judge one target on the rows that were held out, in the target's own units.
type HeldOutScores struct {
	Target string `json:"target"`
	// Kind says where the target's distribution lives, in words such as "counts".
	Kind string `json:"kind"`
	// Coverage50 and Coverage90 are the shares of outcomes in the central intervals. An outcome on a heap
	// counts by the part of its heap that lies inside, so a calibrated model scores 0.5 and 0.9.
	Coverage50 float64 `json:"coverage50"`
	Coverage90 float64 `json:"coverage90"`
	// Bias is the average of the predicted mean less the outcome, and BiasError its standard error.
	Bias      float64 `json:"bias"`
	BiasError float64 `json:"bias_error"`
	// RMSE is that of the predicted mean, and ConstantRMSE that of the training rows' average.
	RMSE         float64 `json:"rmse"`
	ConstantRMSE float64 `json:"constant_rmse"`
}

func summarize(task estimator.Task, fitted estimator.Fitted, left leftOut) Training {
	report := fitted.Report
	t := Training{
		Seed:        task.Seed,
		Backend:     fitted.Backend,
		Rows:        len(task.Training),
		HeldOutRows: task.HeldOut(),
		Unlabelled:  left.unlabelled,
		Members:     fitted.Members,
		Stop:        report.Stop,
		Steps:       report.Steps,
		Best:        report.Best,
		Notes:       slices.Concat(left.notes, fitted.Notes),
	}
	const mostPoints = 400
	for i := 0; i < len(report.Checks); i += 1 + len(report.Checks)/mostPoints {
		if c := report.Checks[i]; !math.IsNaN(c.Score) && !math.IsInf(c.Score, 0) {
			t.Curve = append(t.Curve, c)
		}
	}
	for target := range task.Targets {
		t.Targets = append(t.Targets, scoreHeldOut(task, fitted, target))
	}
	return t
}

func scoreHeldOut(task estimator.Task, fitted estimator.Fitted, target int) HeldOutScores {
	y := task.Targets[target]
	constant := stat.Mean(encode.Pick(y, task.Training), encode.Pick(task.Weights, task.Training))
	rows := slices.Concat(task.Folds...)
	var inside50, inside90, misses, constantMisses []float64
	for i, row := range rows {
		d := fitted.HeldOut[i][target]
		below, upTo := predictive.Below(d, y[row]), d.CDF(y[row])
		inside50 = append(inside50, estimator.Covered(below, upTo, 0.5))
		inside90 = append(inside90, estimator.Covered(below, upTo, 0.9))
		misses = append(misses, d.Mean()-y[row])
		constantMisses = append(constantMisses, constant-y[row])
	}

	weights := encode.Pick(task.Weights, rows)
	s := HeldOutScores{Target: task.Schema.Targets[target].Name, Kind: fitted.Kinds[target]}
	s.Coverage50, s.Coverage90 = stat.Mean(inside50, weights), stat.Mean(inside90, weights)
	bias, spread := stat.PopMeanStdDev(misses, weights)
	s.Bias, s.BiasError, s.RMSE = bias, stat.StdErr(spread, float64(len(rows))), math.Hypot(bias, spread)
	s.ConstantRMSE = math.Hypot(stat.PopMeanStdDev(constantMisses, weights))
	return s
}

// String describes the fit in a sentence, followed by its notes and a line for each target.
func (t Training) String() string {
	rows := fmt.Sprint(t.Rows, " rows")
	if t.Unlabelled > 0 {
		rows += fmt.Sprintf(" (%d more had no target)", t.Unlabelled)
	}
	head := fmt.Sprintf("trained on %s for %d steps (%s) on %s; kept step %d, whose LL on the %d held-out rows is %.3f",
		rows, t.Steps, t.Stop, t.Backend, t.Best.Step, t.HeldOutRows, t.Best.Score)
	if t.Members > 0 {
		head = fmt.Sprintf("trained as %d networks on %s on %s; their LL on the %d rows that they held out is %.3f",
			t.Members, rows, t.Backend, t.HeldOutRows, t.Best.Score)
	}
	lines := append([]string{head}, t.Notes...)
	for _, scores := range t.Targets {
		lines = append(lines, scores.String())
	}
	return strings.Join(lines, "\n")
}

// String gives the scores in words.
func (s HeldOutScores) String() string {
	return fmt.Sprintf("%q is taken as %s. On the held-out rows:\n"+
		"  50%% and 90%% intervals cover %.0f%% and %.0f%%\n"+
		"  the mean's bias is %+.3g ± %.2g\n"+
		"  its RMSE is %.4g, where a constant's is %.4g",
		s.Target, s.Kind, 100*s.Coverage50, 100*s.Coverage90, s.Bias, s.BiasError, s.RMSE, s.ConstantRMSE)
}
