package infer

import (
	"cmp"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/initial"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/variational"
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
	// Linear replaces the GP by the linear map that it starts as, to show what the GP adds. The amortised
	// family is then a Normal whose covariance is diagonal plus rank c. It overrides Factorised.
	Linear bool
	Hidden []int // The layers of r; nil means two of 32.
}

// withDefaults fills in the settings that were left at zero.
// A factorised r collapses to mean-field unless the GP's noise starts far above that of the factors.
func (f VGP) withDefaults(dims int) VGP {
	f.Factorised = f.Factorised && !f.Linear
	jitter, stdShare := 1e-3, startingStd
	if f.Factorised {
		jitter, stdShare = 0.1, 0.03
	}
	f.Points = cmp.Or(f.Points, 30)
	f.Inputs = cmp.Or(f.Inputs, dims)
	f.Spread = cmp.Or(f.Spread, 1)
	f.Std = cmp.Or(f.Std, stdShare*f.Spread)
	f.Jitter = cmp.Or(f.Jitter, jitter)
	return f
}

// startingKernel gives the kernel's amplitude σ and each of its precisions ω.
// Squared distances grow with c, so ω falls as 1/c. A few inputs can afford a finer kernel.
func (f VGP) startingKernel(amortised bool) (amplitude, precision float64) {
	const fewInputs = 10
	c := float64(f.Inputs)
	switch {
	case f.Factorised:
		return 1, 1 / c
	case amortised || f.Inputs > fewInputs:
		return 0.1, 1 / c
	}
	return 0.1, 4 / c
}

// Draw implements Family.
func (f VGP) Draw(s Site) Draw {
	f = f.withDefaults(s.Dims)
	shifts, place := s.Dims, f.placeAlone
	if s.Features != nil {
		shifts, place = f.Inputs, f.placeForItem
	}
	outputs := shifts + s.Dims                // f holds the shifts of the means, then those of the log stds.
	base := MeanField{Std: f.Std}.gaussian(s) // μ₀ and ℓ₀

	xi := s.Normal(f.Inputs) // ξ ~ N(0, I), [c, columns]
	values, logQValues := f.valuesAt(s, xi, shifts)

	// z ~ mean-field, with f as its parameters.
	placed := place(s, base, Slice(values, AxisRange(0, shifts)))
	factors := variational.Gaussian{
		Mean:   Add(base.Mean, placed.offset),
		LogStd: Add(base.LogStd, Slice(values, AxisRangeToEnd(shifts))),
	}
	z, logQ := factors.Draw(s.Normal(s.Dims))

	// r must be asked about the very ξ and f that made z. A closed-form KL would cut that link.
	guess := placed.guess(Sub(z, base.Mean))
	var gain *Node // log r − log q, of what r models
	if f.Factorised {
		both := Concatenate([]*Node{xi, values}, 0)
		logR := s.auxiliaryModel(f.Hidden, guess.Mean, f.Inputs+outputs).LogProb(both)
		gain = Sub(logR, Add(StandardLogProb(xi), logQValues))
	} else {
		r := corrected(guess, s.auxiliaryModel(f.Hidden, guess.Mean, f.Inputs))
		gain = Sub(r.LogProb(xi), StandardLogProb(xi))
	}
	return Draw{Z: z, LogQ: Sub(logQ, gain), Auxiliary: gain}
}

// valuesAt draws f ~ GP(ξ) given the variational data, [shifts + dims, columns], with its log density.
func (f VGP) valuesAt(s Site, xi *Node, shifts int) (values, logQ *Node) {
	outputs := shifts + s.Dims
	start := s.Scope.Fixed("start", startingMap(shifts), outputs, f.Inputs)
	if f.Linear {
		return op.MatProduct(start, xi), nil
	}
	// The first targets start as a linear map of the points, and the rest as 0.
	amplitude, precision := f.startingKernel(s.Features != nil)
	points := s.Scope.Weight(pointsName, initial.StandardNormal, f.Inputs, f.Points) // [c, m]
	linear := op.MatProduct(start, points)
	targets := Add(linear, s.Scope.Weight("targets", net.Constant(0), outputs, f.Points)) // [outputs, m]
	logPrecisions := s.Scope.Weight(precisionsName, logOf(precision), f.Inputs, 1)
	gp := process{points: points, logPrecisions: logPrecisions, jitter: f.Jitter}

	mean, variance := gp.conditional(xi, targets, s.Shared) // [outputs, columns] and [1, columns]
	logStd := Add(MulScalar(Log(variance), 0.5), s.Scope.Weight("log-amplitude", logOf(amplitude), 1, 1))
	atXi := variational.Gaussian{Mean: mean, LogStd: BroadcastToShape(logStd, mean.Shape())}
	return atXi.Draw(s.Normal(outputs))
}

// placement is how the GP's shifts reach z, and how r reads them back.
type placement struct {
	offset *Node // What the shifts add to μ₀, [dims, columns].
	// guess maps z − μ₀ to what r sees, as a Mean. With a LogStd it is also a first guess at ξ, which r corrects.
	guess func(offset *Node) variational.Gaussian
}

// corrected takes r as relative to the first guess at ξ, if there is one.
func corrected(guess, r variational.Gaussian) variational.Gaussian {
	if guess.LogStd == nil {
		return r
	}
	return variational.Gaussian{
		Mean:   Add(guess.Mean, Mul(Exp(guess.LogStd), r.Mean)),
		LogStd: Add(guess.LogStd, r.LogStd),
	}
}

// placeAlone scales each shift by exp(g).
func (f VGP) placeAlone(s Site, _ variational.Gaussian, shifts *Node) placement {
	spread := Exp(s.Local("log-spread", s.Dims, logOf(f.Spread)))
	guess := func(offset *Node) variational.Gaussian { return variational.Gaussian{Mean: Div(offset, spread)} }
	return placement{offset: Mul(spread, shifts), guess: guess}
}

// placeForItem gives each item variational data of its own, as a linear map L of
// the shared ones. Shared data alone gain nothing: a model turns its latent space
// until its posteriors have no correlation in common, and the VGP collapses.
//
// The guess is the exact posterior of ξ where f(ξ) = ξ and L's columns are orthogonal.
func (f VGP) placeForItem(s Site, base variational.Gaussian, shifts *Node) placement {
	const rate = 0.3 // L learns slowly, since the steps of its many entries add up.

	limit := f.Spread / f.Std * math.Sqrt(3/float64(f.Inputs)) // Each row of L starts with a length of Spread/Std.
	entries := s.Local("loadings", s.Dims*f.Inputs, net.Uniform(limit/rate))
	loadings := Reshape(MulScalar(entries, rate), s.Dims, f.Inputs, -1) // L, [dims, c, columns]
	std := Exp(base.LogStd)
	mapped := ReduceSum(Mul(loadings, InsertAxes(shifts, 0)), 1) // [dims, columns]

	guess := func(offset *Node) variational.Gaussian {
		precision := OnePlus(ReduceSum(Square(loadings), 0)) // [c, columns]
		standardised := InsertAxes(Div(offset, std), 1)      // [dims, 1, columns]
		projected := ReduceSum(Mul(loadings, standardised), 0)
		return variational.Gaussian{Mean: Div(projected, precision), LogStd: MulScalar(Log(precision), -0.5)}
	}
	return placement{offset: Mul(std, mapped), guess: guess}
}

// startingMap fills the first n rows of [_, c] with the identity, or at random if c is not n.
func startingMap(n int) net.Init {
	return func(rng *rand.Rand, _ *mat.Dense, into net.Array) {
		c := into.Dims[1]
		for i := range n {
			row := into.Values[i*c : (i+1)*c]
			if c == n {
				row[i] = 1
				continue
			}
			for j := range row {
				row[j] = float32(rng.NormFloat64() / math.Sqrt(float64(c)))
			}
		}
	}
}
