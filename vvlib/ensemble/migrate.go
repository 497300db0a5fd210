package ensemble

import (
	"maps"
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/warp"
	"github.com/vv/vv/vvlib/net"
)

// formatOne is what format 1 stored of an ensemble.
type formatOne struct {
	Ensemble struct {
		Settings     Settings
		Calibrations []calibration
	}
	Columns struct {
		// Effects has the variance that an input explains of each standardised target.
		Inputs []struct{ Effects []float64 }
	}
}

// Migrate implements the estimators' contract. An ensemble of format 1 is a special case of today's:
// its warps are linear, it takes every input, it has no factors, its folds share one plane, and no component leans.
func (Estimator) Migrate(format int, schema encode.Schema, state estimator.State) (estimator.State, error) {
	if format > 1 {
		return state, nil
	}
	var old formatOne
	if err := state.Decode(&old); err != nil {
		return state, err
	}
	d := description{Settings: old.Ensemble.Settings, Used: xslices.Iota(0, len(schema.Inputs))}
	d.Settings.Rounds = 1
	if err := d.Settings.validate(); err != nil {
		return state, err
	}
	if len(old.Ensemble.Calibrations) != len(schema.Targets) || len(old.Columns.Inputs) != len(schema.Inputs) {
		return state, encode.ErrDamaged
	}

	m := migration{description: &d, schema: schema, weights: maps.Clone(state.Weights)}
	m.moveTargets(old)
	m.moveCodes()
	m.moveRemoteness()
	m.addLeans()
	if m.err != nil {
		return state, m.err
	}
	return estimator.NewState(d, m.weights)
}

type migration struct {
	*description
	schema  encode.Schema
	weights net.Weights
	err     error
}

// take removes old weights and returns their values, or nil if they are not of the shape that they must have.
func (m *migration) take(name string, dims ...int) []float64 {
	array, err := bind.Spec{Name: name, Dims: dims}.In(m.weights)
	delete(m.weights, name)
	if err != nil {
		m.err = err
		return nil
	}
	return xslices.Map(array.Values, func(v float32) float64 { return float64(v) })
}

func (m *migration) moveTargets(old formatOne) {
	features := m.schema.Inputs.Features()
	planes := slices.Collect(slices.Chunk(m.take(surveyScope+"plane", len(m.schema.Targets), features+1), features+1))
	for i, plane := range planes {
		scale := m.schema.Targets[i].Scale
		t := target{Warp: warp.Linear(scale.Mean, scale.Std), Calibration: uncalibrated(m.Settings.Members)}
		t.Calibration.Stretches = old.Ensemble.Calibrations[i].Stretches
		t.Calibration.Disagreement = old.Ensemble.Calibrations[i].Disagreement
		t.Baselines = slices.Repeat([]baseline{{Plane: plane}}, m.Settings.Folds)
		for input, column := range old.Columns.Inputs {
			if i < len(column.Effects) && !m.schema.Inputs[input].Flagged {
				t.Doubts = append(t.Doubts, doubt{Input: input, Lacking: column.Effects[i]})
			}
		}
		m.Targets = append(m.Targets, t)
	}
}

// moveCodes lists the bins, which were a grid of [bins, numbers], and puts the code's scale into their slopes.
func (m *migration) moveCodes() {
	bins, numbers := m.Settings.Bins, m.schema.Inputs.Numbers()
	m.Whitened = m.Settings.Whiten && numbers > 0
	if bins == 0 || numbers == 0 {
		return
	}
	middles, slopes := m.take(surveyScope+"middles", bins, numbers, 1), m.take(surveyScope+"slopes", bins, numbers, 1)
	if m.err != nil {
		return
	}
	floats.Scale(m.Settings.CodeScale, slopes)
	m.Codes = slices.Repeat(xslices.Iota(0, numbers), bins)
	m.weights[surveyScope+"middles"] = arrayOf(middles, len(middles), 1)
	m.weights[surveyScope+"slopes"] = arrayOf(slopes, len(slopes), 1)
}

// moveRemoteness turns the division by the count of numbers into a metric.
func (m *migration) moveRemoteness() {
	features := m.schema.Inputs.Features()
	centres, reach := m.take(surveyScope+"centres", m.Settings.Centres, features), m.take(surveyScope+"reach", 1, 1)
	if m.err != nil {
		return
	}
	scale := 1 / math.Sqrt(float64(max(1, m.schema.Inputs.Numbers())))
	floats.Scale(scale, centres)
	metric := slices.Repeat([]float64{scale}, features)
	setRemoteness(m.weights, 0, metric, mat.NewDense(m.Settings.Centres, features, centres), scale*reach[0])
}

// addLeans gives each member's last layer an output of 0 for each target's lean.
func (m *migration) addLeans() {
	targets, columns := len(m.schema.Targets), m.Settings.Hidden[len(m.Settings.Hidden)-1]+1
	for member := range m.Settings.Members {
		name := memberScope(member) + "/output"
		layer := m.take(name, (m.Settings.outputs()-1)*targets, columns)
		if m.err != nil {
			return
		}
		layer = append(layer, make([]float64, targets*columns)...)
		m.weights[name] = arrayOf(layer, m.Settings.outputs()*targets, columns)
	}
}
