// Package trend carries a target on through time. It is a structural time-series model
// (Harvey, 1989): for a row of series s at time t,
//
//	y = level(s, t) + drift·t + season(t) + coefficients·inputs + noise.
//
// Each series' level wanders, and has a slope of its own that fades. The other terms are
// shared. A row is only ever forecast from rows that came before it, in training too.
package trend

import (
	"math"
	"slices"
	"sort"
)

// NoSeries marks a row of a series that training never saw.
const NoSeries = -1

// Model is a fitted trend.
type Model struct {
	Clock        Clock     `json:"clock"`
	Waves        []float64 `json:"waves"` // The frequencies of the season, in radians a tick.
	Coefficients []float64 `json:"coefficients"`
	Dynamics     Dynamics  `json:"dynamics"`
	Series       []Series  `json:"series"`
	// Pooled stands in for a series that training never saw, and Between is the variance of that guess.
	Pooled  Series  `json:"pooled"`
	Between float64 `json:"between"`
	// Growth gives the variance that a forecast gains at h ticks past its series' last row:
	// Growth[0] + Growth[1]·(h − 1) + Growth[2]·(h² − 1).
	Growth [3]float64 `json:"growth"`
}

// Clock counts time in ticks, from the first row of training.
type Clock struct {
	Start float64 `json:"start"`
	Tick  float64 `json:"tick"` // The usual gap between times.
	Span  float64 `json:"span"` // Ticks from the first row to the last.
}

func (c Clock) ticks(time float64) float64 { return (time - c.Start) / c.Tick }

// Series is the history of one series.
type Series struct {
	// Centres are the means of its inputs. An input counts by its distance from its mean.
	Centres []float64 `json:"centres"`
	// Ticks are when it had rows. Levels and Slopes are its state once it had seen them.
	Ticks  []float32 `json:"ticks"`
	Levels []float32 `json:"levels"`
	Slopes []float32 `json:"slopes"`
	// Opening is its level before its first row.
	Opening float64 `json:"opening"`
}

// regressors is the number of coefficients, for that many inputs.
func (m *Model) regressors(inputs int) int { return 1 + 2*len(m.Waves) + 2*inputs }

// appendRegressors appends the drift, the season, and each input with a flag for its absence.
func (m *Model) appendRegressors(to []float64, ticks float64, centres, inputs []float64) []float64 {
	to = append(to, ticks/m.Clock.Span)
	for _, frequency := range m.Waves {
		sin, cos := math.Sincos(frequency * ticks)
		to = append(to, sin, cos)
	}
	for i, value := range inputs {
		if math.IsNaN(value) {
			to = append(to, 0, 1)
		} else {
			to = append(to, value-centres[i], 0)
		}
	}
	return to
}

// Forecast is the trend at a row.
type Forecast struct {
	Mean float64
	// Growth is the variance that it has beyond that of a forecast one tick ahead.
	Growth float64
	// Unknown is the variance of the level of a series that training never saw, and otherwise 0.
	Unknown float64
}

// At forecasts one row. A row without a time is taken to come just after training. Missing inputs are NaN.
func (m *Model) At(time float64, series int, inputs []float64) (f Forecast) {
	ticks := m.Clock.ticks(time)
	if math.IsNaN(ticks) {
		ticks = m.Clock.Span + 1
	}
	s := &m.Pooled
	if series == NoSeries {
		f.Unknown = m.Between
	} else {
		s = &m.Series[series]
	}

	var buffer [64]float64
	for i, regressor := range m.appendRegressors(buffer[:0], ticks, s.Centres, inputs) {
		f.Mean += m.Coefficients[i] * regressor
	}
	now := float32(math.Round(ticks))
	earlier := sort.Search(len(s.Ticks), func(i int) bool { return s.Ticks[i] >= now }) - 1
	if earlier < 0 {
		f.Mean += s.Opening
		f.Growth = m.growth(float64(s.Ticks[0] - now))
		return f
	}
	ahead := float64(now - s.Ticks[earlier])
	carry, _ := m.Dynamics.over(ahead)
	f.Mean += float64(s.Levels[earlier]) + carry*float64(s.Slopes[earlier])
	if earlier == len(s.Ticks)-1 {
		f.Growth = m.growth(ahead)
	}
	return f
}

func (m *Model) growth(ahead float64) float64 {
	if ahead <= 0 {
		return 0
	}
	return m.Growth[0] + m.Growth[1]*(ahead-1) + m.Growth[2]*(ahead*ahead-1)
}

// Valid checks a model from a file against its numbers of series and inputs.
func (m *Model) Valid(series, inputs int) bool {
	unsound := func(s Series) bool {
		n := len(s.Ticks)
		return n == 0 || len(s.Levels) != n || len(s.Slopes) != n || len(s.Centres) != inputs
	}
	return m.Clock.Tick > 0 && m.Clock.Span > 0 && m.Dynamics.Fade > 0 && min(m.Between, slices.Min(m.Growth[:])) >= 0 &&
		len(m.Coefficients) == m.regressors(inputs) && len(m.Series) == series &&
		!unsound(m.Pooled) && !slices.ContainsFunc(m.Series, unsound)
}
