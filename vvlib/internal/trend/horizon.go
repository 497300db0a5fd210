package trend

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/search"
)

// origins are the ticks to which the fit is rolled back, to see how forecasts from there fared.
func (f *fitting) origins() []float64 {
	const count, first, last = 10, 0.4, 0.95 // Shares of the cells.
	ticks := floats.Span(make([]float64, count), first, last)
	for i, share := range ticks {
		ticks[i] = f.cells[int(share*float64(len(f.cells)-1))].tick
	}
	isLatest := func(tick float64) bool { return tick == f.cells[len(f.cells)-1].tick }
	return slices.DeleteFunc(slices.Compact(ticks), isLatest)
}

// steadiest returns the fits from each origin, and then the fit to all cells.
//
// The likeliest dynamics are those that best forecast one tick. Under them the coefficients follow the
// changes from tick to tick, which can understate what an input does in the long run. So the coefficients
// are also fitted as if the level were steadier, and those are kept that forecast best from the origins.
func (f *fitting) steadiest() (best []regression) {
	likeliest, least := f.Dynamics, math.Inf(1)
	for _, damping := range []float64{1, 0.1, 0.01, 0.001} {
		f.Dynamics = Dynamics{damping * likeliest.Wander, damping * damping * likeliest.Slope, likeliest.Fade}
		fits := f.regress(f.origins()...)
		f.Dynamics = likeliest
		total := 0.0
		for _, fit := range fits[:len(fits)-1] {
			f.eachError(fit, func(_, err float64) { total += math.Abs(err) })
		}
		if total < least || best == nil {
			best, least = fits, total
		}
	}
	return best
}

// band collects the errors of forecasts at like horizons.
type band struct{ horizons, errors []float64 }

// variance is that of the Normal whose 90% interval holds 90% of the errors. Unlike their mean square,
// it is not ruled by a few wild rows.
func (b band) variance() float64 {
	const level, normalQuantile = 0.9, 1.645
	slices.Sort(b.errors)
	return math.Pow(stat.Quantile(level, stat.Empirical, b.errors, nil)/normalQuantile, 2)
}

// measureGrowth fits the growth of the variance to the errors of forecasts from each origin. Those used
// only rows before the origin, for the coefficients too. The errors of one tick ahead are taken off,
// since the networks learn those.
func (f *fitting) measureGrowth(rolled []regression, whole regression) [3]float64 {
	// A short history may have been lucky, so growth starts from what the model itself implies.
	least := [3]float64{0, whole.noise * f.Dynamics.Wander, whole.driftDoubt / (f.Clock.Span * f.Clock.Span)}
	var bands []band // Each holds twice the horizons of the one before.
	for _, fit := range rolled {
		f.eachError(fit, func(ahead, err float64) {
			index := int(math.Log2(ahead))
			bands = append(bands, make([]band, max(0, index+1-len(bands)))...)
			bands[index].horizons = append(bands[index].horizons, ahead)
			bands[index].errors = append(bands[index].errors, math.Abs(err))
		})
	}
	bands = slices.DeleteFunc(bands, func(b band) bool { return b.errors == nil })
	var usual band
	f.eachError(whole, func(_, err float64) { usual.errors = append(usual.errors, math.Abs(err)) })
	if len(bands) == 0 || usual.errors == nil {
		return least
	}

	noise := max(usual.variance(), math.SmallestNonzeroFloat32)
	horizons, variances := make([]float64, len(bands)), make([]float64, len(bands))
	for i, b := range bands {
		horizons[i], variances[i] = stat.Mean(b.horizons, nil), max(noise, b.variance())
	}
	longest, largest := slices.Max(horizons), slices.Max(variances)
	// The filter takes any short swing for wandering, so its word counts for no more than this many times the errors.
	const mostLuck = 2
	least[1] = min(least[1], mostLuck*largest/longest)

	// The parameters are square roots, in units that make each of them about 1.
	units := [3]float64{noise, largest / longest, largest / (longest * longest)}
	growthOf := func(roots []float64) (m Model) {
		for power, root := range roots {
			m.Growth[power] = least[power] + units[power]*root*root
		}
		return m
	}
	misfit := func(roots []float64) (sum float64) {
		m := growthOf(roots)
		for i, horizon := range horizons { // The deviance of a variance, which minds too narrow more than too wide.
			ratio := variances[i] / (noise + m.growth(horizon))
			sum += ratio - math.Log(ratio)
		}
		return sum
	}
	const step, evaluations = 0.1, 300
	growth := growthOf(search.Minimum(misfit, []float64{0.3, 0.5, 0.5}, step, evaluations)).Growth
	// The origins of a short history share its few turns, and the next one may be larger than any of them.
	const fewTicks = 10
	floats.Scale(1+fewTicks/f.Clock.Span, growth[:])
	return growth
}

// eachError visits the error of each row after a fit's origin, with how far it was from its series' last cell.
// For a fit to all cells, it visits the error of each row's forecast from the cell before.
func (f *fitting) eachError(fit regression, visit func(ahead, err float64)) {
	const mostRows = 50_000
	stride := 1 + len(f.Y)/mostRows
	residuals := f.residuals(fit.coefficients)
	states := make([]state, f.SeriesCount)
	lastSeen := slices.Repeat([]float64{math.NaN()}, f.SeriesCount)
	for i, g := range f.Dynamics.gains(f.cells, f.SeriesCount) {
		c := f.cells[i]
		now, ahead := &states[c.series], c.tick-lastSeen[c.series]
		if ahead > 0 && (c.tick > fit.until || math.IsInf(fit.until, 1)) {
			carry, _ := f.Dynamics.over(ahead)
			for _, row := range c.rows {
				if row%stride == 0 {
					visit(ahead, residuals[row]-now.level-carry*now.slope)
				}
			}
		}
		if c.tick <= fit.until {
			now.see(g, f.mean(c, residuals))
			lastSeen[c.series] = c.tick
		}
	}
}
