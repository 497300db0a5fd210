package ensemble

import (
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/additive"
	"github.com/vv/vv/vvlib/internal/encode"
)

// findFactors lists the groupings that get an effect for each group. residuals has,
// for each target, what an additive fit of the inputs leaves of the look's rows.
func (f *fitting) findFactors(residuals [][]float64) {
	for input := range f.task.Inputs {
		c := &f.task.Schema.Inputs[input]
		switch {
		case c.Kind == encode.Category:
			levels := additive.CategoryFactor(input, len(c.Levels))
			// Where flags cannot tell many levels apart, the networks see the effect too.
			const manyLevels = 12
			shown := c.Common != nil && len(c.Levels) > manyLevels
			f.Factors = append(f.Factors, factor{Factor: levels, Added: true, Shown: shown})
		case isRareFlag(c, f.task.Inputs[input]) && !f.Forecast.drifts(input):
			// A network would take its few rows for outliers.
			f.Factors = append(f.Factors, factor{Factor: additive.NewFactor(f.task.Inputs, input, input), Added: true})
		}
	}
	f.Factors = append(f.Factors, f.hiddenFactors(residuals)...)
}

// isRareFlag reports a number with two values, of which one is seldom.
func isRareFlag(c *encode.Column, values []float64) bool {
	const mostShare = 0.05
	lows, highs := 0, 0
	for _, value := range values {
		switch {
		case value == c.Range.Low:
			lows++
		case value == c.Range.High:
			highs++
		case !math.IsNaN(value):
			return false
		}
	}
	return highs > 0 && float64(min(lows, highs)) < mostShare*float64(len(values))
}

// discreteInputs lists the categories, and then the inputs of whole numbers, that do not move with time.
func (f *fitting) discreteInputs() []int {
	var categories, wholes []int
	isFraction := func(v float64) bool { return v != math.Round(v) && !math.IsNaN(v) }
	for input, values := range f.look.values {
		c := &f.task.Schema.Inputs[input]
		if c.Kind == encode.Category {
			categories = append(categories, input)
		} else if c.Std > 0 && !f.Forecast.drifts(input) && !slices.ContainsFunc(values, isFraction) {
			wholes = append(wholes, input)
		}
	}
	return append(categories, wholes...)
}

// hiddenFactors finds groupings with too many groups for a network to learn from their inputs:
// identifiers that are written as numbers, and pairs such as a month and a day.
func (f *fitting) hiddenFactors(residuals [][]float64) (found []factor) {
	const leastLevels, leastRowsEach = 100, 2
	const mostInputs, mostPaired, mostLevelsInPair, mostFound = 64, 12, 64, 4
	const leastEvidence = 1.1
	var candidates []additive.Factor
	consider := func(levels additive.Factor) {
		if leastLevels <= levels.Count && leastRowsEach*levels.Count <= len(f.look.rows) {
			candidates = append(candidates, levels)
		}
	}
	inputs := f.discreteInputs()
	var paired []int
	for _, input := range strongestFirst(f.evidence) {
		if len(candidates) == mostInputs || !slices.Contains(inputs, input) {
			continue
		}
		levels := additive.NewFactor(f.look.values, input, input)
		if f.task.Schema.Inputs[input].Kind != encode.Category {
			consider(levels)
		}
		const leastLevelsInPair = 5
		if leastLevelsInPair <= levels.Count && levels.Count <= mostLevelsInPair && len(paired) < mostPaired {
			paired = append(paired, input)
		}
	}
	for i, first := range paired {
		for _, second := range paired[i+1:] {
			consider(additive.NewFactor(f.look.values, first, second))
		}
	}

	var terms []additive.Term
	for _, levels := range candidates {
		terms = append(terms, additive.NewEffects(levels.Levels(f.look.values), levels.Count))
	}
	evidence := make([]float64, len(terms))
	for _, left := range residuals {
		for i, e := range additive.Screen(terms, additive.Residuals{Values: left, Weights: f.look.core}) {
			evidence[i] = max(evidence[i], e)
		}
	}
	for _, i := range strongestFirst(evidence) {
		if evidence[i] > leastEvidence && len(found) < mostFound {
			inputs := candidates[i].Inputs
			found = append(found, factor{Factor: additive.NewFactor(f.task.Inputs, inputs[0], inputs[1]), Shown: true})
		}
	}
	return found
}
