package trend

import "math"

// wavesOf gives each period its harmonics, as many as the ticks can tell apart and the rows can pay for.
func (f *fitting) wavesOf(periods []float64) (waves []float64) {
	const mostHarmonics, leastRowsEach = 8, 8
	const slack = 1.01 // Twelve months of uneven length still have six harmonics.
	for _, period := range periods {
		ticks := period / f.Clock.Tick
		for harmonic := 1; harmonic <= mostHarmonics && 2*float64(harmonic) <= slack*ticks; harmonic++ {
			if leastRowsEach*(len(waves)+1) <= len(f.Y) {
				waves = append(waves, 2*math.Pi*float64(harmonic)/ticks)
			}
		}
	}
	return waves
}

// findPeriod looks for a season in a time that is only a number. It returns the whole number of
// ticks whose phases best explain the changes from cell to cell, if any is worth its parameters.
func (f *fitting) findPeriod() []float64 {
	const longest, leastCycles = 400, 2
	residuals := f.residuals(f.Coefficients)
	last := make([]float64, f.SeriesCount)
	var ticks []int
	var changes []float64
	total := 0.0
	for _, c := range f.cells {
		mean := f.mean(c, residuals)
		if change := mean - last[c.series]; c.gap == 1 {
			ticks, changes = append(ticks, int(c.tick)), append(changes, change)
			total += change * change
		}
		last[c.series] = mean
	}

	n := float64(len(changes))
	best, bestGain := 0, 0.0
	for period := 2; period <= min(longest, int(f.Clock.Span)/leastCycles, len(changes)/leastCycles); period++ {
		sums, counts := make([]float64, period), make([]float64, period)
		for i, change := range changes {
			sums[ticks[i]%period] += change
			counts[ticks[i]%period]++
		}
		left := total
		for phase, sum := range sums {
			left -= sum * sum / max(1, counts[phase])
		}
		const rounding = 1e-9
		gain := n*math.Log(total/max(left, rounding*total)) - float64(period)*math.Log(n) // Schwarz's criterion.
		if gain > bestGain {
			best, bestGain = period, gain
		}
	}
	if best == 0 {
		return nil
	}
	return []float64{float64(best) * f.Clock.Tick}
}
