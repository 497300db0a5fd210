package trend

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Rows are what a trend is fitted to.
type Rows struct {
	Times, Y []float64
	Weights  []float64 // Nil weighs rows equally.
	Series   []int32   // The series of each row, from 0 to SeriesCount−1. Each has some row.
	// SeriesCount is 1 for a table that is one series.
	SeriesCount int
	// Inputs are [input][row], each on a scale near 1, with NaN for a missing value.
	Inputs [][]float64
	// Periods are the lengths of the seasons, in the unit of Times. Without any, one is looked for.
	Periods []float64
}

func (r Rows) weight(row int) float64 {
	if r.Weights == nil {
		return 1
	}
	return r.Weights[row]
}

// cell is the rows that one series has at one tick.
type cell struct {
	series    int
	tick, gap float64 // gap is the ticks since the series' last cell, and 0 at its first.
	weight    float64
	rows      []int
}

// fitting is a fit under way.
type fitting struct {
	Model
	Rows
	cells []cell // In order of time.
}

// Fit fits a trend. There must be rows at two different times at least.
func Fit(ctx context.Context, rows Rows) (*Model, error) {
	f := &fitting{Rows: rows}
	f.Clock = newClock(rows.Times)
	f.cutCells()
	f.measureCentres()
	f.Waves = f.wavesOf(rows.Periods)

	// Coefficients and dynamics are each fitted given the other, from a level that moves a little.
	f.Dynamics = Dynamics{Wander: 0.1, Fade: f.Clock.Span}
	for round := range 2 {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		f.Coefficients = f.regress()[0].coefficients
		if round == 0 && rows.Periods == nil {
			f.Waves = f.wavesOf(f.findPeriod())
			f.Coefficients = f.regress()[0].coefficients
		}
		f.Dynamics = f.likeliestDynamics()
	}
	fits := f.steadiest()
	whole := fits[len(fits)-1]
	f.Coefficients = whole.coefficients
	f.recordPaths()
	f.Growth = f.measureGrowth(fits[:len(fits)-1], whole)
	return &f.Model, nil
}

func newClock(times []float64) Clock {
	const mostTicks = 5000 // Times that are closer than this allows share a tick.
	distinct := slices.Compact(slices.Sorted(slices.Values(times)))
	gaps := floats.SubTo(make([]float64, len(distinct)-1), distinct[1:], distinct[:len(distinct)-1])
	slices.Sort(gaps)
	// Months differ in length, so the tick is the mean of the gaps that are near the median one.
	median := gaps[len(gaps)/2]
	usual := slices.DeleteFunc(gaps, func(gap float64) bool { return math.Abs(gap-median) > median/4 })
	length := distinct[len(distinct)-1] - distinct[0]
	tick := max(stat.Mean(usual, nil), length/mostTicks)
	return Clock{Start: distinct[0], Tick: tick, Span: length / tick}
}

func (f *fitting) cutCells() {
	ticks := xslices.Map(f.Times, func(time float64) float64 { return math.Round(f.Clock.ticks(time)) })
	order := xslices.Iota(0, len(ticks))
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(ticks[a], ticks[b]), cmp.Compare(f.Rows.Series[a], f.Rows.Series[b]), a-b)
	})
	lastTick := slices.Repeat([]float64{math.NaN()}, f.SeriesCount)
	for first, end := 0, 0; first < len(order); first = end {
		c := cell{series: int(f.Rows.Series[order[first]]), tick: ticks[order[first]]}
		for end < len(order) && ticks[order[end]] == c.tick && int(f.Rows.Series[order[end]]) == c.series {
			c.weight += f.weight(order[end])
			end++
		}
		c.rows = order[first:end]
		if last := lastTick[c.series]; !math.IsNaN(last) {
			c.gap = c.tick - last
		}
		lastTick[c.series] = c.tick
		f.cells = append(f.cells, c)
	}
}

func (f *fitting) measureCentres() {
	f.Model.Series = make([]Series, f.SeriesCount)
	for _, values := range f.Inputs {
		sums, counts := make([]float64, f.SeriesCount), make([]float64, f.SeriesCount)
		for row, value := range values {
			if !math.IsNaN(value) {
				sums[f.Rows.Series[row]] += value
				counts[f.Rows.Series[row]]++
			}
		}
		overall := floats.Sum(sums) / max(1, floats.Sum(counts))
		f.Pooled.Centres = append(f.Pooled.Centres, overall)
		for s := range f.Model.Series {
			centre := overall
			if counts[s] > 0 {
				centre = sums[s] / counts[s]
			}
			f.Model.Series[s].Centres = append(f.Model.Series[s].Centres, centre)
		}
	}
}

// regressorsOf writes a row's regressors over those that to holds.
func (f *fitting) regressorsOf(row int, to []float64) []float64 {
	var buffer [64]float64
	inputs := buffer[:0]
	for _, values := range f.Inputs {
		inputs = append(inputs, values[row])
	}
	centres := f.Model.Series[f.Rows.Series[row]].Centres
	return f.appendRegressors(to[:0], f.Clock.ticks(f.Times[row]), centres, inputs)
}

// residuals is what the shared terms leave of each row, under the given coefficients.
func (f *fitting) residuals(coefficients []float64) []float64 {
	residuals := make([]float64, len(f.Y))
	var regressors []float64
	for row, y := range f.Y {
		regressors = f.regressorsOf(row, regressors)
		residuals[row] = y - floats.Dot(regressors, coefficients)
	}
	return residuals
}

func (f *fitting) mean(c cell, values []float64) (mean float64) {
	for _, row := range c.rows {
		mean += f.weight(row) * values[row]
	}
	return mean / c.weight
}

// likeliestDynamics maximises the likelihood of the innovations, with the noise's variance profiled out.
func (f *fitting) likeliestDynamics() Dynamics {
	const mostCells = 30_000 // The latest are enough.
	cells := f.latestCells(mostCells)
	residuals := f.residuals(f.Coefficients)
	means := make([]float64, len(cells))
	var within, freedom float64
	for i, c := range cells {
		means[i] = f.mean(c, residuals)
		for _, row := range c.rows {
			within += f.weight(row) * (residuals[row] - means[i]) * (residuals[row] - means[i])
		}
		freedom += float64(len(c.rows))
		if c.gap == 0 {
			freedom--
		}
	}

	best, least := f.Dynamics, math.Inf(1)
	for _, d := range candidateDynamics(f.Clock.Span) {
		squares, logVariances := within, 0.0
		states := make([]state, f.SeriesCount)
		for i, g := range d.gains(cells, f.SeriesCount) {
			innovation := states[cells[i].series].see(g, means[i])
			if cells[i].gap > 0 {
				squares += innovation * innovation / g.variance
				logVariances += math.Log(g.variance)
			}
		}
		deviance := freedom*math.Log(squares) + logVariances
		if d.Slope > 0 {
			deviance += 4 // Akaike's price of two more parameters.
		}
		if deviance < least {
			best, least = d, deviance
		}
	}
	return best
}

// latestCells returns up to that many, as if each series began among them.
func (f *fitting) latestCells(count int) []cell {
	cells := slices.Clone(f.cells[max(0, len(f.cells)-count):])
	begun := make([]bool, f.SeriesCount)
	for i, c := range cells {
		if !begun[c.series] {
			cells[i].gap, begun[c.series] = 0, true
		}
	}
	return cells
}

// recordPaths stores each series' state after each of its cells.
func (f *fitting) recordPaths() {
	residuals := f.residuals(f.Coefficients)
	states := make([]state, f.SeriesCount)
	for i, g := range f.Dynamics.gains(f.cells, f.SeriesCount) {
		c := f.cells[i]
		now, s := &states[c.series], &f.Model.Series[c.series]
		now.see(g, f.mean(c, residuals))
		s.Ticks = append(s.Ticks, float32(c.tick))
		s.Levels = append(s.Levels, float32(now.level))
		s.Slopes = append(s.Slopes, float32(now.slope))
	}

	latest := make([]float64, f.SeriesCount)
	for i := range f.Model.Series {
		s := &f.Model.Series[i]
		const openingCells = 4 // One row alone would forecast itself.
		s.Opening = float64(s.Levels[min(openingCells, len(s.Levels))-1])
		// The level of a new series is guessed with its inputs at the centres of all.
		latest[i] = states[i].level + f.inputsPart(f.Pooled.Centres, s.Centres)
	}
	f.Pooled.Opening, f.Between = stat.PopMeanVariance(latest, nil)
	f.Pooled.Ticks = []float32{float32(math.Round(f.Clock.Span))}
	f.Pooled.Levels, f.Pooled.Slopes = []float32{float32(f.Pooled.Opening)}, []float32{0}
}

// inputsPart is what inputs add to a series that has the given centres.
func (f *fitting) inputsPart(inputs, centres []float64) float64 {
	with, without := f.appendRegressors(nil, 0, centres, inputs), f.appendRegressors(nil, 0, centres, centres)
	return floats.Dot(with, f.Coefficients) - floats.Dot(without, f.Coefficients)
}
