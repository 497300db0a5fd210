package additive

import "math"

// NoLevel marks a row whose level is not known.
const NoLevel = -1

// Effects is the term of a factor: a random effect for each level, by empirical Bayes.
// With noise σ² and effects of variance τ², a level of n rows keeps n/(n + σ²/τ²) of its mean.
type Effects struct {
	// Means has the effect of each level, and Trust the share of the level's own mean in it.
	Means, Trust []float32

	levels []int32
}

// NewEffects takes the level of each row, from 0 to count−1, or NoLevel.
func NewEffects(levels []int32, count int) *Effects {
	return &Effects{Means: make([]float32, count), Trust: make([]float32, count), levels: levels}
}

// cell sums the rows of one level.
type cell struct{ rows, weight, squaredWeight, sum float64 }

func (c cell) mean() float64 { return c.sum / c.weight }

// size is the number of equal rows that would give as precise a mean.
func (c cell) size() float64 { return c.weight * c.weight / c.squaredWeight }

func (e *Effects) fit(r Residuals) float64 {
	cells := make([]cell, len(e.Means))
	for i, level := range e.levels {
		if w := r.Weights[i]; level != NoLevel && w > 0 {
			c := &cells[level]
			*c = cell{c.rows + 1, c.weight + w, c.squaredWeight + w*w, c.sum + w*r.Values[i]}
		}
	}
	anova := newAnova(cells, e.levels, r)
	// The test is made against the noise within levels, which a strong factor leaves far below the total.
	r.variance = anova.noise
	evidence := r.evidence(anova.between, max(1, anova.levels-1))
	between := anova.effectVariance()

	// A few levels may stand far out from the others. They are real, and keep nearly all of their effect.
	const leastRows, standsOut = 3, 5 // Standard errors.
	for level, c := range cells {
		e.Means[level], e.Trust[level] = 0, 0
		if c.rows == 0 {
			continue
		}
		mean, noise, variance := c.mean()-anova.mean, anova.noise/c.size(), between
		if excess := mean*mean - standsOut*standsOut*noise; c.rows >= leastRows && excess > variance {
			variance = excess
			evidence = max(evidence, mean*mean/(standsOut*standsOut*noise))
		}
		trust := variance / (variance + noise)
		e.Means[level], e.Trust[level] = float32(trust*mean), float32(trust)
	}
	if evidence <= 1 {
		clear(e.Means)
		clear(e.Trust)
	}
	return evidence
}

// anova is a one-way analysis of variance.
type anova struct {
	mean, noise         float64
	between             float64 // The sum of squares between levels.
	levels, size, sizes float64 // The count of levels, and the sum of their sizes and squared sizes.
}

func newAnova(cells []cell, levels []int32, r Residuals) (a anova) {
	var all cell
	for _, c := range cells {
		all.rows, all.weight, all.sum = all.rows+c.rows, all.weight+c.weight, all.sum+c.sum
	}
	a.mean = all.mean()
	for _, c := range cells {
		if c.rows > 0 {
			a.between += c.size() * (c.mean() - a.mean) * (c.mean() - a.mean)
			a.levels, a.size, a.sizes = a.levels+1, a.size+c.size(), a.sizes+c.size()*c.size()
		}
	}
	within := 0.0
	for i, level := range levels {
		if w := r.Weights[i]; level != NoLevel && w > 0 {
			gap := r.Values[i] - cells[level].mean()
			within += w * gap * gap
		}
	}
	// A few rows' worth of the total variance steadies the estimate where levels hardly repeat.
	const priorRows = 5
	within *= all.rows / all.weight
	a.noise = (within + priorRows*r.variance) / (all.rows - a.levels + priorRows)
	if math.IsNaN(a.noise) {
		a.noise = r.variance
	}
	return a
}

// effectVariance is τ², by the method of moments.
func (a anova) effectVariance() float64 {
	if a.levels < 2 {
		return 0
	}
	return max(0, (a.between-(a.levels-1)*a.noise)/(a.size-a.sizes/a.size))
}

func (e *Effects) add(values []float64, sign float64) {
	for i, level := range e.levels {
		if level != NoLevel {
			values[i] += sign * float64(e.Means[level])
		}
	}
}

// Restore adds the effects back to residuals from which Fit took them.
func (e *Effects) Restore(residuals []float64) { e.add(residuals, 1) }
