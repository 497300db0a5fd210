package predictive

import (
	"math"
	"math/rand/v2"

	"github.com/vv/vv/vvlib/internal/student"
)

// students is a mixture of Student-ts whose degrees of freedom are even.
type students []Component

func (m students) mean() float64 {
	first, sum := m[0].Loc, 0.0 // Measuring from the first keeps the digits of a narrow mixture far from zero.
	for _, c := range m {
		sum += c.Weight * (c.Loc - first)
	}
	return first + sum
}

func (m students) variance() float64 {
	mean, sum := m.mean(), 0.0
	for _, c := range m {
		sum += c.Weight * (c.Variance() + (c.Loc-mean)*(c.Loc-mean))
	}
	return sum
}

// at returns the CDF, to within 1e-15, and the density.
func (m students) at(z float64) (cdf, density float64) {
	for i := range m {
		c := &m[i]
		perScale := 1 / c.Scale
		below, height := student.At(c.Nu, (z-c.Loc)*perScale)
		cdf += c.Weight * below
		density += c.Weight * height * perScale
	}
	return cdf, density
}

func (m students) cdf(z float64) float64 {
	if math.IsInf(z, 0) {
		return max(0, math.Copysign(1, z))
	}
	cdf, _ := m.at(z)
	return max(0, min(1, cdf))
}

func (m students) logDensity(z float64) float64 {
	const underflow = 1e-290
	if _, density := m.at(z); density > underflow {
		return math.Log(density)
	}
	best := math.Inf(-1) // So far out, the heaviest tail is all that counts.
	for _, c := range m {
		best = max(best, math.Log(c.Weight)+c.LogProb(z))
	}
	return best
}

// logMass is log P(low < Z < high).
func (m students) logMass(low, high float64) float64 {
	const fewDigits = 1e-11 // A smaller difference of CDFs is mostly rounding.
	if mass := m.cdf(high) - m.cdf(low); mass > fewDigits {
		return math.Log(mass)
	}
	// The cell is narrow, or far out in a tail, which ends within about a quarter of its distance.
	mean := m.mean()
	nearest := max(low, min(high, mean))
	width := min(high-low, max(math.Abs(nearest-mean)/4, math.Sqrt(m.variance())))
	return m.logDensity(nearest) + math.Log(width)
}

// quantile uses Newton's method inside a bracket.
func (m students) quantile(p float64) float64 {
	if p <= 0 || p >= 1 {
		return math.Copysign(math.Inf(1), p-0.5)
	}
	const (
		peakedness = 0.9  // Central quantiles of these mixtures lie a little inside a Normal's.
		tolerance  = 1e-6 // Of the tail's probability. The last step squares what error is left.
		mostSteps  = 200
	)
	mean, std := m.mean(), math.Sqrt(m.variance())
	low, high := mean-std*math.Sqrt((1-p)/p), mean+std*math.Sqrt(p/(1-p)) // Cantelli's inequality.
	z := max(low, min(high, mean+peakedness*std*math.Sqrt2*math.Erfinv(2*p-1)))
	for range mostSteps {
		cdf, density := m.at(z)
		if cdf < p {
			low = z
		} else {
			high = z
		}
		next := z - (cdf-p)/density
		if math.Abs(cdf-p) < tolerance*min(p, 1-p) || next == z {
			return max(low, min(high, next))
		}
		z = next
		if !(low < z && z < high) {
			z = low + (high-low)/2
		}
	}
	return z
}

func (m students) sample(rng *rand.Rand) float64 {
	i, left := 0, rng.Float64()
	for i < len(m)-1 && left >= m[i].Weight {
		left -= m[i].Weight
		i++
	}
	return m[i].Sample(rng)
}
