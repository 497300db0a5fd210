package predictive

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Ensemble is a weighted mixture of Student-ts that knows how much of its
// variance is the model's own uncertainty. The rest is noise in the data.
type Ensemble struct {
	Components    []Component // Their weights sum to 1.
	ModelVariance float64
}

// Component is a part of an Ensemble. Its Nu must be an even number from 4 to MaxEvenNu.
type Component struct {
	Weight float64
	StudentT
}

// NoiseStd is the spread that more data would not remove.
func (e Ensemble) NoiseStd() float64 { return math.Sqrt(max(0, e.Variance()-e.ModelVariance)) }

// ModelStd is the spread that comes from having seen few rows like this one.
func (e Ensemble) ModelStd() float64 { return math.Sqrt(e.ModelVariance) }

// Widen adds to the model's uncertainty.
func (e Ensemble) Widen(variance float64) Ensemble {
	if variance == 0 {
		return e
	}
	wider := Ensemble{slices.Clone(e.Components), e.ModelVariance + variance}
	for i, c := range e.Components {
		wider.Components[i].Scale = math.Sqrt(c.Scale*c.Scale + variance*(c.Nu-2)/c.Nu)
	}
	return wider
}

// Mean implements Distribution.
func (e Ensemble) Mean() float64 {
	first, sum := e.Components[0].Loc, 0.0
	for _, c := range e.Components {
		sum += c.Weight * (c.Loc - first)
	}
	return first + sum
}

// Variance implements Distribution.
func (e Ensemble) Variance() float64 {
	mean, sum := e.Mean(), 0.0
	for _, c := range e.Components {
		sum += c.Weight * (c.Variance() + (c.Loc-mean)*(c.Loc-mean))
	}
	return sum
}

// at returns the CDF, to within 1e-15, and the density.
func (e Ensemble) at(y float64) (cdf, density float64) {
	for i := range e.Components {
		c := &e.Components[i]
		perScale := 1 / c.Scale
		below, height := evenStudent(c.Nu, (y-c.Loc)*perScale)
		cdf, density = cdf+c.Weight*below, density+c.Weight*height*perScale
	}
	return cdf, density
}

// LogProb implements Distribution.
func (e Ensemble) LogProb(y float64) float64 {
	if _, density := e.at(y); density > 1e-290 {
		return math.Log(density)
	}
	best := math.Inf(-1) // So far out, the heaviest tail is all that counts.
	for _, c := range e.Components {
		best = max(best, math.Log(c.Weight)+c.LogProb(y))
	}
	return best
}

// CDF implements Distribution.
func (e Ensemble) CDF(y float64) float64 {
	cdf, _ := e.at(y)
	return max(0, min(1, cdf))
}

// Quantile implements Distribution, by Newton's method inside a bracket.
func (e Ensemble) Quantile(p float64) float64 {
	if p <= 0 || p >= 1 {
		return math.Copysign(math.Inf(1), p-0.5)
	}
	mean, std := e.Mean(), math.Sqrt(e.Variance())
	low, high := mean-std*math.Sqrt((1-p)/p), mean+std*math.Sqrt(p/(1-p)) // Cantelli's inequality.
	y := max(low, min(high, mean+0.9*std*math.Sqrt2*math.Erfinv(2*p-1)))
	for range 200 {
		cdf, density := e.at(y)
		if cdf < p {
			low = y
		} else {
			high = y
		}
		next := y - (cdf-p)/density
		if math.Abs(cdf-p) < 1e-6*min(p, 1-p) || next == y { // The step squares what error is left.
			return max(low, min(high, next))
		}
		if y = next; !(low < y && y < high) {
			y = low + (high-low)/2
		}
	}
	return y
}

// Sample implements Distribution.
func (e Ensemble) Sample(rng *rand.Rand) float64 {
	i, left := 0, rng.Float64()
	for ; i < len(e.Components)-1 && left >= e.Components[i].Weight; i++ {
		left -= e.Components[i].Weight
	}
	return e.Components[i].Sample(rng)
}

// CRPS implements Distribution.
func (e Ensemble) CRPS(y float64) float64 { return integrateCRPS(e, y) }

// Affine implements Distribution.
func (e Ensemble) Affine(shift, scale float64) Distribution {
	moved := Ensemble{slices.Clone(e.Components), scale * scale * e.ModelVariance}
	for i, c := range e.Components {
		moved.Components[i].Loc, moved.Components[i].Scale = shift+scale*c.Loc, scale*c.Scale
	}
	return moved
}
