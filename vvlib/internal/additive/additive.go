// Package additive fits y ≈ Σ fⱼ(xⱼ) by backfitting, in time that grows with the cells alone.
//
// It is a quick first look at a table. It tells which inputs plainly matter, and it gives
// each category an effect that is shrunk by how little evidence the category has.
package additive

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// sweeps is the number of passes over the terms. Later ones change little.
const sweeps = 4

// Term is one fⱼ: a Curve or an Effects.
type Term interface {
	// fit replaces the term by its fit to r, which holds the residuals of all other terms.
	// It returns the evidence that the term is not zero.
	fit(r Residuals) float64
	// add adds sign times the term to each value.
	add(values []float64, sign float64)
}

// Residuals are what a term is fitted to.
type Residuals struct {
	Values []float64
	// Weights has one for each value. A row of weight 0 takes no part.
	Weights []float64

	variance float64 // Of the noise.
	rivals   float64 // The log of the number of terms, since the best of many looks good by chance.
}

// Moments are the weighted mean and variance.
func (r Residuals) Moments() (mean, variance float64) {
	total := floats.Sum(r.Weights)
	mean = floats.Dot(r.Values, r.Weights) / total
	for i, value := range r.Values {
		variance += r.Weights[i] * (value - mean) * (value - mean)
	}
	return mean, variance / total
}

func (r *Residuals) centre() {
	mean, variance := r.Moments()
	floats.AddConst(-mean, r.Values)
	r.variance = max(variance, math.SmallestNonzeroFloat32)
}

// evidence compares a sum of squares with the most that chance gives any of the terms.
// Above 1, it is real. The bound is χ²'s mean and √(2·rivals) of its std, and rivals more for its tail.
func (r Residuals) evidence(squares, freedom float64) float64 {
	return squares / r.variance / (freedom + 2*math.Sqrt(freedom*r.rivals) + r.rivals)
}

func (r *Residuals) among(terms []Term) {
	const leastRivals = 20
	r.rivals = math.Log(max(leastRivals, float64(len(terms))))
	r.centre()
}

// Fit fits the terms, which must be new, and leaves what they do not explain in r.Values.
// It returns the evidence for each, which is above 1 for a term that chance cannot explain.
func Fit(terms []Term, r Residuals) []float64 {
	r.among(terms)
	evidence := make([]float64, len(terms))
	fitted := make([]bool, len(terms))
	for range sweeps {
		for j, term := range terms {
			if fitted[j] {
				term.add(r.Values, 1)
			}
			evidence[j] = term.fit(r)
			changed := fitted[j] || evidence[j] > 1
			fitted[j] = evidence[j] > 1
			if fitted[j] {
				term.add(r.Values, -1)
			}
			if changed {
				r.centre()
			}
		}
	}
	return evidence
}

// Screen returns the evidence for each term on its own. It changes the terms, and centres r.Values.
func Screen(terms []Term, r Residuals) []float64 {
	r.among(terms)
	evidence := make([]float64, len(terms))
	for j, term := range terms {
		evidence[j] = term.fit(r)
	}
	return evidence
}
