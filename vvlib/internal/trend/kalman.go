package trend

import "math"

// Dynamics say how a series' level moves. Variances are in units of the noise of one row.
type Dynamics struct {
	// Wander is the variance that the level gains in a tick.
	Wander float64 `json:"wander"`
	// Slope is the variance of a series' own slope, which falls by a factor of e in Fade ticks.
	Slope float64 `json:"slope"`
	Fade  float64 `json:"fade"`
}

// over returns how far a slope of 1 moves the level in that many ticks, and the share of it that is left.
func (d Dynamics) over(ticks float64) (carry, left float64) {
	left = math.Exp(-ticks / d.Fade)
	return d.Fade * (1 - left), left
}

// gain is what the Kalman filter does at one cell. It depends on when the rows
// came and not on their values, so the same gains filter the target and every regressor.
type gain struct {
	carry, left  float64 // Since the series' last cell.
	level, slope float64 // The shares of the innovation that go to each.
	variance     float64 // Of the innovation; +Inf at a series' first cell.
}

// gains runs the filter's covariances through the cells.
func (d Dynamics) gains(cells []cell, series int) []gain {
	type covariance struct{ level, cross, slope float64 }
	covariances := make([]covariance, series)
	gains := make([]gain, len(cells))
	for i, c := range cells {
		p, noise := &covariances[c.series], 1/c.weight
		if c.gap == 0 {
			*p = covariance{level: noise, slope: d.Slope}
			gains[i] = gain{level: 1, variance: math.Inf(1)}
			continue
		}
		carry, left := d.over(c.gap)
		level := p.level + 2*carry*p.cross + carry*carry*p.slope + d.Wander*c.gap
		cross := left * (p.cross + carry*p.slope)
		slope := left*left*p.slope + d.Slope*(1-left*left)

		g := gain{carry: carry, left: left, variance: level + noise}
		g.level, g.slope = level/g.variance, cross/g.variance
		*p = covariance{level * (1 - g.level), cross * (1 - g.level), slope - cross*g.slope}
		gains[i] = g
	}
	return gains
}

// state is the filter's belief about one series.
type state struct{ level, slope float64 }

// see updates the state with a cell's mean, and returns the error of its forecast.
func (s *state) see(g gain, mean float64) (innovation float64) {
	forecast := s.level + g.carry*s.slope
	innovation = mean - forecast
	*s = state{forecast + g.level*innovation, g.left*s.slope + g.slope*innovation}
	return innovation
}

// candidateDynamics is a grid, from a level that never moves to one with hardly any noise around it.
func candidateDynamics(span float64) (grid []Dynamics) {
	for _, wander := range []float64{0, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 30} {
		grid = append(grid, Dynamics{Wander: wander, Fade: span})
		for _, slope := range []float64{1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10} {
			for _, fade := range []float64{span / 20, span / 4, span} {
				grid = append(grid, Dynamics{wander, slope, fade})
			}
		}
	}
	return grid
}
