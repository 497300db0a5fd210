package predictive

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// StudentT is Loc + Scale·T, where T has Nu degrees of freedom.
type StudentT struct{ Nu, Loc, Scale float64 }

// Mean implements Distribution, for Nu > 1.
func (t StudentT) Mean() float64 { return t.Loc }

// Variance implements Distribution.
func (t StudentT) Variance() float64 {
	if t.Nu <= 2 {
		return math.Inf(1)
	}
	return t.Scale * t.Scale * t.Nu / (t.Nu - 2)
}

// LogProb implements Distribution.
func (t StudentT) LogProb(y float64) float64 {
	z := (y - t.Loc) / t.Scale
	return -mathext.Lbeta(0.5, t.Nu/2) - 0.5*math.Log(t.Nu) - math.Log(t.Scale) - (t.Nu+1)/2*math.Log1p(z*z/t.Nu)
}

// CDF implements Distribution.
func (t StudentT) CDF(y float64) float64 {
	z := (y - t.Loc) / t.Scale
	if z > 0 {
		return 1 - studentTail(t.Nu, z)
	}
	return studentTail(t.Nu, -z)
}

// studentTail is P(T > z) for z ≥ 0. Each form loses its digits where the other is used.
func studentTail(nu, z float64) float64 {
	if z < 1 {
		return 0.5 - 0.5*mathext.RegIncBeta(0.5, nu/2, z*z/(nu+z*z))
	}
	return 0.5 * mathext.RegIncBeta(nu/2, 0.5, nu/(nu+z*z))
}

// Quantile implements Distribution. gonum's loses all its digits in the tails for large Nu.
func (t StudentT) Quantile(p float64) float64 {
	tail, unit := min(p, 1-p), StudentT{Nu: t.Nu, Scale: 1}
	z := -distuv.UnitNormal.Quantile(tail)
	// Newton's method on log tail against log z, which is concave and so converges.
	for step, i := 1.0, 0; math.Abs(step) > 1e-7 && 0 < z && z < math.MaxFloat64 && i < 50; i++ {
		logTail := math.Log(studentTail(t.Nu, z))
		step = (logTail - math.Log(tail)) * math.Exp(logTail-unit.LogProb(z)) / z
		z *= math.Exp(step)
	}
	return t.Loc + t.Scale*math.Copysign(z, p-0.5)
}

// Sample implements Distribution.
func (t StudentT) Sample(rng *rand.Rand) float64 {
	return distuv.StudentsT{Mu: t.Loc, Sigma: t.Scale, Nu: t.Nu, Src: rng}.Rand()
}

// CRPS implements Distribution, for Nu > 1.
func (t StudentT) CRPS(y float64) float64 {
	nu, z := t.Nu, math.Abs(y-t.Loc)/t.Scale
	density := math.Exp(StudentT{Nu: nu, Scale: 1}.LogProb(z))
	distance := z*(1-2*studentTail(nu, z)) + 2*density*(nu+z*z)/(nu-1) // E|T − z|
	betas := math.Exp(mathext.Lbeta(0.5, nu-0.5) - 2*mathext.Lbeta(0.5, nu/2))
	spread := 2 * math.Sqrt(nu) / (nu - 1) * betas // ½ E|T − T′|
	return t.Scale * (distance - spread)
}

// Affine implements Distribution.
func (t StudentT) Affine(shift, scale float64) Distribution {
	return StudentT{Nu: t.Nu, Loc: shift + scale*t.Loc, Scale: scale * t.Scale}
}
