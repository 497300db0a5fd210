package infer

import (
	"cmp"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// VGP is the variational Gaussian process. It draws an input ξ from N(0, I), draws
// a GP f at ξ given learned variational data, and uses f as mean-field parameters:
//
//	z ~ N(μ₀ + exp(g)·f[:d], exp(ℓ₀ + f[d:])²)
//
// Amortised, all items share the GP, and each has its own μ₀, ℓ₀ and g.
type VGP struct {
	Points int // m, the size of the variational data; 0 means 30.
	Inputs int // c, the size of ξ; 0 means that of z.
	// Spread is exp(g) at the start; 0 means 1.
	Spread float64
	// Std is exp(ℓ₀) at the start; 0 means 0.3 of Spread, or 0.03 of it if Factorised.
	Std float64
	// Jitter is added to the kernel's diagonal; 0 means 0.001, or 0.1 if Factorised.
	Jitter float64
	// Factorised makes the auxiliary model r a diagonal Normal over both ξ and f, as
	// we recall the paper's to be. Otherwise r models ξ and takes f from q, which is tighter.
	Factorised bool
	Hidden     []int // Of r; nil means two layers of 32.
}

// resolved fills in the defaults, and returns the starting values that go with
// them. A factorised r collapses to mean-field unless the GP's noise starts far above the factors'.
func (f VGP) resolved(dims int) (_ VGP, amplitude, factorStd, precision float64) {
	f.Points, f.Inputs, f.Spread = cmp.Or(f.Points, 30), cmp.Or(f.Inputs, dims), cmp.Or(f.Spread, 1)
	c := float64(f.Inputs)
	if f.Factorised {
		f.Jitter = cmp.Or(f.Jitter, 0.1)
		return f, 1, cmp.Or(f.Std, 0.03*f.Spread), 1 / c
	}
	f.Jitter = cmp.Or(f.Jitter, 1e-3)
	if precision = 4 / c; f.Inputs > 10 {
		precision = 1 / c
	}
	return f, 0.1, cmp.Or(f.Std, 0.3*f.Spread), precision
}

// Draw implements Family.
func (f VGP) Draw(s Site) Draw {
	f, amplitude, factorStd, precision := f.resolved(s.Dims)
	logOf := func(x float64) net.Init { return net.Constant(math.Log(x)) }
	points := s.Scope.Weight(pointsName, net.StandardNormal, f.Inputs, f.Points)
	// The mean outputs start as a linear map of the points, and the scale outputs as 0.
	targets := Add(op.MatProduct(s.Scope.Fixed("start", startingMap, 2*s.Dims, f.Inputs), points), s.Scope.Weight("targets", net.Constant(0), 2*s.Dims, f.Points))
	gp := process{points: points, logPrecisions: s.Scope.Weight(precisionsName, logOf(precision), f.Inputs, 1), jitter: f.Jitter}

	xi := s.Normal(f.Inputs)
	mean, variance := gp.conditional(xi, targets, s.Shared)
	logStd := Add(MulScalar(Log(variance), 0.5), s.Scope.Weight("log-amplitude", logOf(amplitude), 1, 1))
	outputs := Gaussian{mean, BroadcastToShape(logStd, mean.Shape())}.draw(s.Normal(2 * s.Dims))

	shift, stretch := op.Halves(outputs.Z)
	base, spread := MeanField{Std: factorStd}.gaussian(s), Exp(s.Local("log-spread", s.Dims, logOf(f.Spread)))
	d := Gaussian{Add(base.Mean, Mul(spread, shift)), Add(base.LogStd, stretch)}.draw(s.Normal(s.Dims))

	// r must be asked about the very ξ and f that made z. A closed-form KL would cut that link.
	seen := Div(Sub(d.Z, base.Mean), spread)
	if f.Factorised {
		reverse := s.conditional("r", orUsual(f.Hidden), seen, f.Inputs+2*s.Dims).LogProb(Concatenate([]*Node{xi, outputs.Z}, 0))
		d.Auxiliary = Sub(reverse, Add(StandardLogProb(xi), outputs.LogQ))
	} else {
		d.Auxiliary = Sub(s.conditional("r", orUsual(f.Hidden), seen, f.Inputs).LogProb(xi), StandardLogProb(xi))
	}
	d.LogQ = Sub(d.LogQ, d.Auxiliary)
	return d
}

// startingMap fills the upper half of [2d, c] with the identity, or at random if c is not d.
func startingMap(rng *rand.Rand, _ *mat.Dense, into net.Array) {
	d, c := into.Dims[0]/2, into.Dims[1]
	for i := range d * c {
		if c != d {
			into.Values[i] = float32(rng.NormFloat64() / math.Sqrt(float64(c)))
		} else if i/c == i%c {
			into.Values[i] = 1
		}
	}
}
