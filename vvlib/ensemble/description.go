package ensemble

import (
	"slices"

	"github.com/vv/vv/vvlib/internal/additive"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/trend"
	"github.com/vv/vv/vvlib/internal/warp"
)

// description is all of a fitted ensemble but its weights. For one target of one row,
//
//	y = warp(z),  z = trend + baseline + what a member's network predicts.
//
// An input is known by its index in the schema.
type description struct {
	Settings Settings `json:"settings"`
	// Used lists the inputs that the networks take.
	Used []int `json:"used"`
	// Codes has, for each bin of the piecewise-linear code, the number among the features that it reads.
	Codes []int `json:"codes"`
	// Whitened says that the networks take the numbers' principal components too.
	Whitened bool      `json:"whitened"`
	Factors  []factor  `json:"factors"`
	Forecast *forecast `json:"forecast,omitempty"`
	Targets  []target  `json:"targets"`
}

// factor is a way of grouping rows in which each group has an effect of its own.
type factor struct {
	additive.Factor
	// Added says that the effect is a part of the baseline, and Shown that it is an input of the networks.
	Added bool `json:"added"`
	Shown bool `json:"shown"`
}

// target is what belongs to one target.
type target struct {
	Warp        *warp.Warp   `json:"warp"`
	Trend       *trend.Model `json:"trend,omitempty"`
	Baselines   []baseline   `json:"baselines"` // One for each fold.
	Calibration calibration  `json:"calibration"`
	Doubts      []doubt      `json:"doubts"`
	// UsualVariance is the mean variance of z that the held-out rows were given.
	UsualVariance float64 `json:"usual_variance"`
}

// validate checks a description from a file, as far as building its graph does not.
func (d *description) validate(schema encode.Schema) error {
	if err := d.Settings.validate(); err != nil {
		return err
	}
	inputs := len(schema.Inputs)
	if len(d.Used) == 0 || !allBelow(inputs, d.Used) || len(d.Targets) != len(schema.Targets) {
		return encode.ErrDamaged
	}
	used := encode.Columns(encode.Pick(schema.Inputs, d.Used))
	badFactor := func(f factor) bool { return !f.Valid(inputs) }
	badTarget := func(t target) bool { return !d.fits(t, inputs, used.Features()) }
	if !allBelow(used.Numbers(), d.Codes) || !d.Forecast.valid(inputs) ||
		slices.ContainsFunc(d.Factors, badFactor) || slices.ContainsFunc(d.Targets, badTarget) {
		return encode.ErrDamaged
	}
	return nil
}

func (d *description) fits(t target, inputs, features int) bool {
	if (t.Trend == nil) != (d.Forecast == nil) {
		return false
	}
	if t.Trend != nil && (t.UsualVariance <= 0 || !t.Trend.Valid(d.Forecast.seriesCount(), len(d.Forecast.Regressors))) {
		return false
	}
	badBaseline := func(b baseline) bool { return !b.valid(d.Factors, features) }
	badDoubt := func(d doubt) bool { return d.Input < 0 || d.Input >= inputs || min(d.Lacking, d.Leaving) < 0 }
	return t.Warp.Valid() && t.Calibration.valid(d.Settings.Members) && len(t.Baselines) == d.Settings.Folds &&
		!slices.ContainsFunc(t.Baselines, badBaseline) && !slices.ContainsFunc(t.Doubts, badDoubt)
}

func allBelow(limit int, indices []int) bool {
	return !slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= limit })
}
