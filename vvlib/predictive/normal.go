package predictive

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Normal is a Gaussian with mean Loc and standard deviation Scale.
type Normal struct{ Loc, Scale float64 }

// Mean implements Distribution.
func (n Normal) Mean() float64 { return n.Loc }

// Variance implements Distribution.
func (n Normal) Variance() float64 { return n.Scale * n.Scale }

// LogProb implements Distribution.
func (n Normal) LogProb(y float64) float64 { return n.gonum().LogProb(y) }

// CDF implements Distribution.
func (n Normal) CDF(y float64) float64 { return n.gonum().CDF(y) }

// Quantile implements Distribution.
func (n Normal) Quantile(p float64) float64 { return n.gonum().Quantile(p) }

// Sample implements Distribution.
func (n Normal) Sample(rng *rand.Rand) float64 { return n.Loc + n.Scale*rng.NormFloat64() }

// CRPS implements Distribution.
func (n Normal) CRPS(y float64) float64 {
	z, unit := (y-n.Loc)/n.Scale, distuv.UnitNormal
	return n.Scale * (z*(2*unit.CDF(z)-1) + 2*unit.Prob(z) - 1/math.SqrtPi)
}

// Affine implements Distribution.
func (n Normal) Affine(shift, scale float64) Distribution {
	return Normal{Loc: shift + scale*n.Loc, Scale: scale * n.Scale}
}

func (n Normal) gonum() distuv.Normal { return distuv.Normal{Mu: n.Loc, Sigma: n.Scale} }
