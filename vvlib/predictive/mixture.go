package predictive

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Mixture gives equal weight to each of its components.
type Mixture[D Distribution] []D

func (m Mixture[D]) average(f func(D) float64) float64 {
	sum := 0.0
	for _, d := range m {
		sum += f(d)
	}
	return sum / float64(len(m))
}

// Mean implements Distribution.
func (m Mixture[D]) Mean() float64 {
	first := m[0].Mean()
	return first + m.average(func(d D) float64 { return d.Mean() - first })
}

// Variance implements Distribution.
func (m Mixture[D]) Variance() float64 {
	mean := m.Mean()
	return m.average(func(d D) float64 { return d.Variance() + (d.Mean()-mean)*(d.Mean()-mean) })
}

// LogProb implements Distribution.
func (m Mixture[D]) LogProb(y float64) float64 {
	logs := make([]float64, len(m))
	for i, d := range m {
		logs[i] = d.LogProb(y)
	}
	return floats.LogSumExp(logs) - math.Log(float64(len(m)))
}

// CDF implements Distribution.
func (m Mixture[D]) CDF(y float64) float64 {
	return m.average(func(d D) float64 { return d.CDF(y) })
}

// Quantile implements Distribution.
func (m Mixture[D]) Quantile(p float64) float64 {
	// The answer lies among the components' own quantiles.
	low, high := math.Inf(1), math.Inf(-1)
	for _, d := range m {
		q := d.Quantile(p)
		low, high = min(low, q), max(high, q)
	}
	return solveIncreasing(func(y float64) float64 { return m.CDF(y) - p }, low, high)
}

// Sample implements Distribution.
func (m Mixture[D]) Sample(rng *rand.Rand) float64 { return m[rng.IntN(len(m))].Sample(rng) }

// CRPS implements Distribution.
func (m Mixture[D]) CRPS(y float64) float64 { return integrateCRPS(m, y) }

// Affine implements Distribution.
func (m Mixture[D]) Affine(shift, scale float64) Distribution {
	moved := make(Mixture[D], len(m))
	for i, d := range m {
		moved[i] = d.Affine(shift, scale).(D) //nolint:forcetypeassert // Affine keeps the family.
	}
	return moved
}
