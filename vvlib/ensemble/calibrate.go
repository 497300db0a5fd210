package ensemble

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/search"
	"github.com/vv/vv/vvlib/internal/warp"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/train"
)

var errNotFinite = fmt.Errorf("%w: the held-out rows have no finite prediction", train.ErrDiverged)

// outcome is one target of a held-out row, with the opinions of the members that held it out.
type outcome struct {
	opinions []opinion
	cell     warp.Cell
	weight   float64
}

// heldOut is the outcomes of one target, fold after fold.
type heldOut struct {
	Settings
	outcomes []outcome
	buffer   []predictive.Component
}

// calibrate sets each target's calibration, balances its mean, and predicts the held-out rows for the summary.
func (f *fitting) calibrate(ctx context.Context, p *predictor, fitted *estimator.Fitted) error {
	all, err := f.holdOut(p)
	if _, ok := errors.AsType[*estimator.OutOfRangeError](err); ok {
		return errNotFinite
	} else if err != nil {
		return err
	}
	ofFew := make([]calibration, len(all))
	for i, h := range all {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		ofFew[i] = uncalibrated(f.Settings.Members)
		f.Targets[i].Calibration = ofFew[i]
		if f.Settings.Calibrate {
			ofFew[i] = h.fit()
			f.Targets[i].Calibration = h.forAllMembers(ofFew[i])
		}
	}
	if f.Settings.Calibrate {
		if err := f.balance(p); err != nil {
			return err
		}
	}

	rows := slices.Concat(f.task.Folds...)
	fitted.HeldOut = make([][]predictive.Distribution, len(rows))
	var sum, total float64
	for k, row := range rows {
		for i, h := range all {
			z := ofFew[i].combine(h.outcomes[k].opinions, h.Freedom)
			f.Targets[i].UsualVariance += z.Variance() / float64(len(rows))
			y := z.Through(f.Targets[i].Warp)
			fitted.HeldOut[k] = append(fitted.HeldOut[k], y)
			sum += f.weight(row) * y.LogProb(f.task.Targets[i][row])
		}
		total += f.weight(row)
	}
	// The curve is the first member's, in z. It is moved to end at the score of all members, in y.
	estimator.ShiftScores(&fitted.Report, sum/total-fitted.Report.Best.Score)
	return nil
}

func (f *fitting) holdOut(p *predictor) ([]*heldOut, error) {
	all := make([]*heldOut, len(f.Targets))
	for i := range all {
		all[i] = &heldOut{Settings: f.Settings}
	}
	for fold, rows := range f.task.Folds {
		err := p.each(f.task.Inputs.Subset(rows), func(v view) {
			i, row := v.target, rows[v.row]
			o := outcome{cell: f.Targets[i].Warp.Cell(f.task.Targets[i][row]), weight: f.weight(row)}
			// A coarsely rounded value stands for all that round to it, or a narrow peak on it would pay.
			if gap := float64(f.weights[surveyScope+"step"].Values[i]); gap > coarseGap && o.cell.Low == o.cell.High {
				o.cell.Low, o.cell.High = o.cell.Low-gap/2, o.cell.High+gap/2
			}
			for _, member := range f.Settings.dealt(fold, f.Settings.Folds) {
				own := v.opinions[member]
				own.weights, own.locs, own.scales = slices.Clone(own.weights), slices.Clone(own.locs), slices.Clone(own.scales)
				o.opinions = append(o.opinions, own)
			}
			all[i].outcomes = append(all[i].outcomes, o)
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// levels are those at which the intervals are made to hold.
var levels = [...]float64{0.5, 0.7, 0.8, 0.9, 0.95, 0.99}

// misfit is the negative log likelihood of the outcomes, plus half the square of each level's error
// of coverage in standard errors, times care. The likeliest widths alone need not cover as they should.
func (h *heldOut) misfit(c calibration, outcomes []outcome, care float64) float64 {
	const floor = -25 // Nats. It keeps one wild row from setting the width of all.
	var loss, total float64
	var covered [len(levels)]float64
	for i := range outcomes {
		o := &outcomes[i]
		z := c.combineInto(h.buffer, o.opinions, h.Freedom)
		h.buffer = z.Components
		below := z.CDF(o.cell.Low)
		upTo, logProb := below, 0.0
		if o.cell.Low < o.cell.High {
			upTo = z.CDF(o.cell.High)
			logProb = math.Log(max(0, upTo-below))
		} else {
			logProb = z.LogProb(o.cell.Low)
		}
		loss -= o.weight * max(floor, logProb)
		total += o.weight
		for k, level := range levels {
			covered[k] += o.weight * estimator.Covered(below, upTo, level)
		}
	}
	rows := float64(len(outcomes))
	loss *= rows / total
	for k, level := range levels {
		miss := covered[k]/total - level
		loss += care * rows * miss * miss / (2 * level * (1 - level))
	}
	return loss
}

// fit calibrates the few members of each fold: first each member's stretch, then all of them together.
func (h *heldOut) fit() calibration {
	const leastDisagreement = 0.5 // Keeps the members' doubts alive for rows unlike any held-out one.
	c := uncalibrated(h.Members)
	smallest := len(h.outcomes)
	for member := range h.Members {
		own := h.of(member)
		smallest = min(smallest, len(own))
		c.Stretches[member] = minimize([]float64{0.25}, func(factors []float64) float64 {
			c.Stretches[member] = factors[0]
			return h.misfit(c, own, 0)
		})[0]
	}
	with := func(factors []float64) calibration {
		next := c.stretched(factors[0])
		next.Disagreement, next.TailStretch, next.TailOdds = max(leastDisagreement, factors[1]), factors[2], factors[3]
		next.Shares = slices.Clone(c.Shares)
		for member := range next.Shares {
			if h.isSmooth(member) {
				next.Shares[member] = factors[4]
			}
		}
		return next
	}
	c = with(minimize([]float64{0.25, 0.25, 0.35, 0.7, 1}, func(factors []float64) float64 {
		return h.misfit(with(factors), h.outcomes, 1)
	}))
	// The same rows chose each member's weights, which flatters it by about a nat in all.
	return c.stretched(math.Exp(1 / float64(max(smallest, len(h.outcomes)/h.Folds))))
}

// of lists the outcomes that a member held out, with its opinion alone.
func (h *heldOut) of(member int) (own []outcome) {
	for _, o := range h.outcomes {
		if i := slices.IndexFunc(o.opinions, func(o opinion) bool { return o.member == member }); i >= 0 {
			own = append(own, outcome{o.opinions[i : i+1], o.cell, o.weight})
		}
	}
	return own
}

// forAllMembers carries a calibration from the few members of a fold to all of them.
// With a variance of v between members, n of them scatter by v(1 − 1/n), and their mean errs by v/n.
func (h *heldOut) forAllMembers(c calibration) calibration {
	few, all := float64(h.Members/h.Folds), float64(h.Members)
	if few < 2 {
		return c
	}
	raw := c
	raw.Disagreement = 1
	var share, total float64 // Of v in the predicted variance.
	for _, o := range h.outcomes {
		v := raw.combine(o.opinions, h.Freedom).ModelVariance / (1 - 1/few)
		share += o.weight * min(1, v/c.combine(o.opinions, h.Freedom).Variance())
		total += o.weight
	}
	narrowing := math.Sqrt(1 - share/total*(1/few-1/all))
	c.Disagreement *= narrowing * math.Sqrt((1-1/few)/(1-1/all))
	return c.stretched(narrowing)
}

// minimize finds positive factors. The log of each has a Normal prior of the given
// std, which holds it near 0 where there are only a few rows.
func minimize(priorStds []float64, loss func(factors []float64) float64) []float64 {
	const step, evaluationsEach = 0.6, 20
	factors := make([]float64, len(priorStds))
	penalised := func(scores []float64) float64 {
		for i, score := range scores {
			factors[i] = math.Exp(score * priorStds[i])
		}
		return loss(factors) + floats.Dot(scores, scores)/2
	}
	penalised(search.Minimum(penalised, make([]float64, len(factors)), step, evaluationsEach*len(factors)))
	return factors
}
