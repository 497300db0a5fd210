package check

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/predictive"
)

// falseAlarm is how often a measurement of a right model lies outside what chance allows: once in 200.
const falseAlarm = 0.005

// ChanceRange is where chance keeps a share of these outcomes, 199 times in 200, if the true share is the given one.
func (s Scores) ChanceRange(share float64) (low, high float64) {
	return binomialRange(s.outcomes(), share, falseAlarm)
}

func (s Scores) outcomes() int {
	total := 0
	for _, count := range s.PIT {
		total += count
	}
	return total
}

// binomialRange is the central range of the share of successes in n trials, which it leaves at that rate at most.
func binomialRange(n int, p, rate float64) (low, high float64) {
	// Beyond this the Normal approximation is good to a count or two, and gonum's series converges too slowly.
	const mostExactTrials = 10_000
	trials := float64(n)
	if n > mostExactTrials || p == 0 || p == 1 {
		reach := distuv.UnitNormal.Quantile(1-rate/2) * math.Sqrt(p*(1-p)/trials)
		return p - reach, p + reach
	}
	quantile := func(level float64) float64 {
		reached := func(successes int) bool { return distuv.Binomial{N: trials, P: p}.CDF(float64(successes)) >= level }
		return float64(sort.Search(n, reached)) / trials
	}
	return quantile(rate / 2), quantile(1 - rate/2)
}

// chanceOfAverage is how far from 0 chance takes the average of n values, but for that rate of exceptions.
func chanceOfAverage(variance, n, rate float64) float64 {
	t := predictive.StudentT{Nu: max(1, n-1), Scale: math.Sqrt(variance / n)}
	return t.Quantile(1 - rate/2)
}
