package predictive

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Ensemble is a weighted mixture of Student-ts that knows how much of its
// variance is the model's own uncertainty. The rest is noise in the data.
//
// A target with bounds, skew, heaps or whole values is a rising function of such a
// mixture. Components then describe the mixture, and all else describes the target.
type Ensemble struct {
	Components    []Component // Their weights sum to 1.
	ModelVariance float64

	target *warped // Nil where the target is the mixture itself.
}

// Component is a part of an Ensemble. Its Nu must be an even number from 4 to 32.
type Component struct {
	Weight float64
	StudentT
}

// NoiseStd is the spread that more data would not remove.
func (e Ensemble) NoiseStd() float64 { return math.Sqrt(max(0, e.Variance()-e.ModelVariance)) }

// ModelStd is the spread that comes from having seen few rows like this one.
func (e Ensemble) ModelStd() float64 { return math.Sqrt(e.ModelVariance) }

// Widen adds to the model's uncertainty. For a target that is a function of the
// mixture, the variance that it adds is near the one asked for.
func (e Ensemble) Widen(variance float64) Ensemble {
	if variance == 0 {
		return e
	}
	if t := e.target; t != nil {
		latent := students(e.Components).variance() / max(e.Variance(), math.SmallestNonzeroFloat32)
		wider := Ensemble{Components: e.Components, ModelVariance: latent * e.ModelVariance}.Widen(latent * variance)
		return wider.Through(t.warp).affine(t.shift, t.scale)
	}
	wider := Ensemble{Components: slices.Clone(e.Components), ModelVariance: e.ModelVariance + variance}
	for i, c := range e.Components {
		wider.Components[i].Scale = math.Sqrt(c.Scale*c.Scale + variance*(c.Nu-2)/c.Nu)
	}
	return wider
}

// Mean implements Distribution.
func (e Ensemble) Mean() float64 {
	if t := e.target; t != nil {
		return t.shift + t.scale*t.mean
	}
	return students(e.Components).mean()
}

// Variance implements Distribution.
func (e Ensemble) Variance() float64 {
	if t := e.target; t != nil {
		return t.scale * t.scale * t.variance
	}
	return students(e.Components).variance()
}

// LogProb implements Distribution. At an atom it is the log of a probability.
func (e Ensemble) LogProb(y float64) float64 {
	mixture := students(e.Components)
	if e.target == nil {
		return mixture.logDensity(y)
	}
	cell := e.target.cell(y)
	if cell.Low < cell.High {
		return mixture.logMass(cell.Low, cell.High)
	}
	if math.IsInf(cell.Low, 0) {
		return math.Inf(-1)
	}
	return mixture.logDensity(cell.Low) - math.Log(cell.Slope*e.target.scale)
}

// CDF implements Distribution.
func (e Ensemble) CDF(y float64) float64 {
	if e.target != nil {
		y = e.target.cell(y).High
	}
	return students(e.Components).cdf(y)
}

// Below is P(Y < y).
func (e Ensemble) Below(y float64) float64 {
	if e.target != nil {
		y = e.target.cell(y).Low
	}
	return students(e.Components).cdf(y)
}

// Quantile implements Distribution.
func (e Ensemble) Quantile(p float64) float64 {
	return e.target.value(students(e.Components).quantile(p))
}

// Sample implements Distribution.
func (e Ensemble) Sample(rng *rand.Rand) float64 {
	return e.target.value(students(e.Components).sample(rng))
}

// CRPS implements Distribution.
func (e Ensemble) CRPS(y float64) float64 {
	if e.target != nil {
		return e.warpedCRPS(y)
	}
	return integrateCRPS(e, y)
}

// Affine implements Distribution.
func (e Ensemble) Affine(shift, scale float64) Distribution { return e.affine(shift, scale) }

func (e Ensemble) affine(shift, scale float64) Ensemble {
	e.ModelVariance *= scale * scale
	if e.target != nil {
		moved := *e.target
		moved.shift, moved.scale = shift+scale*moved.shift, scale*moved.scale
		e.target = &moved
		return e
	}
	e.Components = slices.Clone(e.Components)
	for i := range e.Components {
		c := &e.Components[i]
		c.Loc, c.Scale = shift+scale*c.Loc, scale*c.Scale
	}
	return e
}
