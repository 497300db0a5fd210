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
// Amortised, all items share a GP with c shifts in place of d. Each item has its
// own μ₀ and ℓ₀, and its own d × c matrix in place of exp(g).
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
	base, shifts, place := MeanField{Std: factorStd}.gaussian(s), s.Dims, f.placeAlone
	if s.Features != nil {
		shifts, place, precision = f.Inputs, f.placeForItem, 1/float64(f.Inputs)
	}
	points := s.Scope.Weight(pointsName, net.StandardNormal, f.Inputs, f.Points)
	// The shifts start as a linear map of the points, and the stretches as 0.
	start := op.MatProduct(s.Scope.Fixed("start", startingMap(shifts), shifts+s.Dims, f.Inputs), points)
	targets := Add(start, s.Scope.Weight("targets", net.Constant(0), shifts+s.Dims, f.Points))
	gp := process{points: points, logPrecisions: s.Scope.Weight(precisionsName, logOf(precision), f.Inputs, 1), jitter: f.Jitter}

	xi := s.Normal(f.Inputs)
	mean, variance := gp.conditional(xi, targets, s.Shared)
	logStd := Add(MulScalar(Log(variance), 0.5), s.Scope.Weight("log-amplitude", logOf(amplitude), 1, 1))
	outputs := Gaussian{mean, BroadcastToShape(logStd, mean.Shape())}.draw(s.Normal(shifts + s.Dims))

	offset, read := place(s, base, Slice(outputs.Z, AxisRange(0, shifts)))
	d := Gaussian{Add(base.Mean, offset), Add(base.LogStd, Slice(outputs.Z, AxisRangeToEnd(shifts)))}.draw(s.Normal(s.Dims))

	// r must be asked about the very ξ and f that made z. A closed-form KL would cut that link.
	seen := read(Sub(d.Z, base.Mean))
	if f.Factorised {
		both := Concatenate([]*Node{xi, outputs.Z}, 0)
		reverse := s.conditional("r", orUsual(f.Hidden), seen.Mean, both.Shape().Dim(0)).LogProb(both)
		d.Auxiliary = Sub(reverse, Add(StandardLogProb(xi), outputs.LogQ))
	} else {
		r := s.conditional("r", orUsual(f.Hidden), seen.Mean, f.Inputs)
		if seen.LogStd != nil {
			r = Gaussian{Add(seen.Mean, Mul(Exp(seen.LogStd), r.Mean)), Add(seen.LogStd, r.LogStd)}
		}
		d.Auxiliary = Sub(r.LogProb(xi), StandardLogProb(xi))
	}
	d.LogQ = Sub(d.LogQ, d.Auxiliary)
	return d
}

// reading maps z − μ₀ to what r sees, as a Mean. With a LogStd it is also a first guess at ξ, which r corrects.
type reading func(offset *Node) Gaussian

func (f VGP) placeAlone(s Site, _ Gaussian, shift *Node) (*Node, reading) {
	spread := Exp(s.Local("log-spread", s.Dims, logOf(f.Spread)))
	return Mul(spread, shift), func(offset *Node) Gaussian { return Gaussian{Mean: Div(offset, spread)} }
}

// placeForItem gives each item variational data of its own, as a linear map L of
// the shared ones. Shared data alone gain nothing: a model turns its latent space
// until its posteriors have no correlation in common, and the VGP collapses.
//
// The guess is the exact posterior of ξ where f(ξ) = ξ and L's columns are orthogonal.
func (f VGP) placeForItem(s Site, base Gaussian, shift *Node) (*Node, reading) {
	_, _, factorStd, _ := f.resolved(s.Dims)
	const pace = 0.3 // L has many entries, whose steps add up.
	start := net.Uniform(f.Spread / factorStd * math.Sqrt(3/float64(f.Inputs)) / pace)
	loadings := Reshape(MulScalar(s.Local("loadings", s.Dims*f.Inputs, start), pace), s.Dims, f.Inputs, -1)
	std := Exp(base.LogStd)
	return Mul(std, ReduceSum(Mul(loadings, InsertAxes(shift, 0)), 1)), func(offset *Node) Gaussian {
		precision := OnePlus(ReduceSum(Square(loadings), 0))
		return Gaussian{Div(ReduceSum(Mul(loadings, InsertAxes(Div(offset, std), 1)), 0), precision), MulScalar(Log(precision), -0.5)}
	}
}

func logOf(x float64) net.Init { return net.Constant(math.Log(x)) }

// startingMap fills the first n rows of [_, c] with the identity, or at random if c is not n.
func startingMap(n int) net.Init {
	return func(rng *rand.Rand, _ *mat.Dense, into net.Array) {
		c := into.Dims[1]
		for i := range n * c {
			if c != n {
				into.Values[i] = float32(rng.NormFloat64() / math.Sqrt(float64(c)))
			} else if i/c == i%c {
				into.Values[i] = 1
			}
		}
	}
}
