package ensemble

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/additive"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/trend"
)

// forecast says how a row reaches the trends.
type forecast struct {
	Time int `json:"time"`
	// Series parts the rows into series, and is nil if they are one.
	Series     *additive.Factor `json:"series,omitempty"`
	Regressors []regressor      `json:"regressors"`

	// drifting lists the inputs that move with time. They will leave their range as a matter
	// of course, which a network cannot follow, so only the trends see them.
	drifting []int
}

// regressor is an input of the trends.
type regressor struct {
	Input int `json:"input"`
	// Floor, if not 0, takes the input's logarithm down to about that value, as asinh(value/Floor).
	Floor float64 `json:"floor,omitempty"`
}

func (r regressor) of(c *encode.Column, value float64) float64 {
	const farthest = 20 // Stds.
	if r.Floor != 0 {
		return math.Asinh(max(0, value) / r.Floor)
	}
	if math.IsNaN(value) {
		return value
	}
	return max(-farthest, min(farthest, c.Apply(value)))
}

func (fc *forecast) seriesCount() int {
	if fc.Series == nil {
		return 1
	}
	return fc.Series.Count
}

func (fc *forecast) seriesOf(inputs encode.Values, row int) int {
	if fc.Series == nil {
		return 0
	}
	if level := fc.Series.Level(inputs, row); level != additive.NoLevel {
		return int(level)
	}
	return trend.NoSeries
}

// drifts reports whether only the trends see an input.
func (fc *forecast) drifts(input int) bool { return fc != nil && slices.Contains(fc.drifting, input) }

// namesSeries reports whether an input tells the series apart.
func (fc *forecast) namesSeries(input int) bool {
	return fc != nil && fc.Series != nil && slices.Contains(fc.Series.Inputs[:], input)
}

// at is a target's trend at one row. Without a forecast it is zero.
func (fc *forecast) at(m *trend.Model, columns encode.Columns, inputs encode.Values, row int) trend.Forecast {
	if fc == nil {
		return trend.Forecast{}
	}
	regressors := xslices.Map(fc.Regressors, func(r regressor) float64 {
		return r.of(&columns[r.Input], inputs[r.Input][row])
	})
	return m.At(inputs[fc.Time][row], fc.seriesOf(inputs, row), regressors)
}

func (fc *forecast) valid(inputs int) bool {
	if fc == nil {
		return true
	}
	read := append(xslices.Map(fc.Regressors, func(r regressor) int { return r.Input }), fc.Time)
	return allBelow(inputs, read) && (fc.Series == nil || fc.Series.Valid(inputs))
}

// fitTrends takes each target's trend out of its points, if the table has a time.
func (f *fitting) fitTrends(ctx context.Context) error {
	columns, inputs := f.task.Schema.Inputs, f.task.Inputs
	time := columns.Index(f.task.Schema.Time)
	if f.task.Schema.Time == "" || columns[time].Kind == encode.Category || floats.HasNaN(inputs[time]) {
		return nil
	}
	fc := &forecast{Time: time, drifting: f.driftingInputs(time)}
	f.Forecast = fc
	fc.Series = f.findSeries()
	fc.Regressors = f.chooseRegressors()

	rows := trend.Rows{Times: inputs[time], Periods: columns[time].Periods}
	rows.Weights, rows.SeriesCount = f.task.Weights, fc.seriesCount()
	for row := range f.task.Len() {
		rows.Series = append(rows.Series, int32(fc.seriesOf(inputs, row)))
	}
	for _, r := range fc.Regressors {
		rows.Inputs = append(rows.Inputs, xslices.Map(inputs[r.Input], func(value float64) float64 {
			return r.of(&columns[r.Input], value)
		}))
	}
	f.trends = make([][]float64, len(f.Targets))
	for i := range f.Targets {
		rows.Y = f.points[i]
		model, err := trend.Fit(ctx, rows)
		if err != nil {
			return err
		}
		f.Targets[i].Trend, f.trends[i] = model, make([]float64, f.task.Len())
		for row := range f.trends[i] {
			f.trends[i][row] = fc.at(model, columns, inputs, row).Mean
		}
		floats.Sub(f.points[i], f.trends[i])
	}
	f.notes = append(f.notes, fc.describe(columns))
	return nil
}

func (fc *forecast) describe(columns encode.Columns) string {
	series := "one series"
	if fc.Series != nil {
		names := encode.Columns(encode.Pick(columns, slices.Compact(slices.Clone(fc.Series.Inputs[:])))).Names()
		series = fmt.Sprintf("%d series, by %q", fc.Series.Count, strings.Join(names, " and "))
	}
	return fmt.Sprintf("The rows are %s. Trend and season carry on along %q, and intervals widen with the horizon.\n"+
		"The scores below are those of forecasts one step ahead.", series, columns[fc.Time].Name)
}

func (f *fitting) driftingInputs(time int) (drifting []int) {
	const leastCorrelation = 0.85 // That of the year with the date, in a table of two years.
	for input, values := range f.look.values {
		if f.task.Schema.Inputs[input].Kind == encode.Category {
			continue
		}
		present := xslices.Iota(0, len(values))
		present = slices.DeleteFunc(present, func(row int) bool { return math.IsNaN(values[row]) })
		correlation := stat.Correlation(encode.Pick(values, present), encode.Pick(f.look.values[time], present), nil)
		if input == time || math.Abs(correlation) > leastCorrelation {
			drifting = append(drifting, input)
		}
	}
	return drifting
}

// findSeries returns the user's groups. Without those, it looks for one or two inputs under which
// each series has about one row at a time, as a table of shops and months has.
func (f *fitting) findSeries() *additive.Factor {
	const leastLength, leastAlone, mostCandidates = 6, 0.9, 6
	columns, inputs := f.task.Schema.Inputs, f.task.Inputs
	if f.task.Schema.Group != "" {
		group := columns.Index(f.task.Schema.Group)
		return new(additive.CategoryFactor(group, len(columns[group].Levels)))
	}
	oneAtATime := func(series *additive.Factor) bool {
		cells := map[[2]float64]bool{}
		for row, time := range inputs[f.Forecast.Time] {
			cells[[2]float64{float64(series.Level(inputs, row)), time}] = true
		}
		return float64(len(cells)) >= leastAlone*float64(f.task.Len())
	}
	if oneAtATime(&additive.Factor{}) {
		return nil
	}

	candidates := slices.DeleteFunc(f.discreteInputs(), func(input int) bool { return floats.HasNaN(inputs[input]) })
	candidates = candidates[:min(len(candidates), mostCandidates)]
	var best *additive.Factor
	for i, first := range candidates {
		for _, second := range candidates[i:] {
			series := additive.NewFactor(inputs, first, second)
			fewer := best == nil || series.Count < best.Count || (series.Count == best.Count && first == second)
			if fewer && series.Count*leastLength <= f.task.Len() && oneAtATime(&series) {
				best = &series
			}
		}
	}
	return best
}

// chooseRegressors takes the numbers that matter most, and the logarithms of those that span a wide ratio.
func (f *fitting) chooseRegressors() (regressors []regressor) {
	const mostInputs, leastRowsEach, leastRatio = 16, 10, 2
	evidence, _ := f.evidenceForAll(f.look.core)
	chosen := 0
	for _, input := range strongestFirst(evidence) {
		c := &f.task.Schema.Inputs[input]
		if c.Kind != encode.Number || c.Std == 0 || input == f.Forecast.Time || f.Forecast.namesSeries(input) {
			continue
		}
		if chosen == min(mostInputs, f.task.Len()/leastRowsEach) {
			break
		}
		chosen++
		regressors = append(regressors, regressor{Input: input})
		if c.Range.Low >= 0 && c.Range.High > leastRatio*c.Range.Low {
			positive := slices.DeleteFunc(slices.Clone(f.task.Inputs[input]), func(v float64) bool { return !(v > 0) })
			slices.Sort(positive)
			regressors = append(regressors, regressor{Input: input, Floor: positive[len(positive)/100] / 2})
		}
	}
	return regressors
}
