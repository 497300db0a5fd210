package regress

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/gate"
	"github.com/vv/vv/vvlib/internal/initial"
	"github.com/vv/vv/vvlib/internal/locality"
	"github.com/vv/vv/vvlib/net"
)

func detlefsenDefaults(s *Settings) {
	s.MLP.Activation, s.MLP.FanInInit = net.ReLU, true
	s.Rate, s.MinDelta = 1e-2, 0
	s.Detlefsen.WarmUp, s.Detlefsen.VarianceRate, s.Detlefsen.Centres = 0.5, 1e-4, 500
	s.Detlefsen.MeanBatches = locality.Sampler{Anchors: 1, Picks: 40, Neighbours: 50}
	s.Detlefsen.VarianceBatches = locality.Sampler{Anchors: 2, Picks: 10, Neighbours: 10}
}

// detlefsen samples an inverse-Gamma variance, and blends it with a fixed one
// away from the data. detlefsen_phases.go has its two other tricks.
type detlefsen struct{ design }

func newDetlefsen(d design) learner { return detlefsen{d} }

const (
	// These three are as in the authors' code.
	tiny         = 1e-8 // Keeps a shape, scale or precision above 0.
	kMeansStarts = 10
	rawGateWidth = 1.5 // Where the gate's width starts, before its softplus.

	// farVariance names the variance far from the data, [targets, 1].
	farVariance = "far-variance"
	// predictiveDraws are evenly spread, and so stand for many more random ones.
	predictiveDraws = 256
)

func (d detlefsen) predict(s net.Scope, x *Node) forecast {
	// A lattice in the unit square: even steps one way, golden-ratio steps the other.
	z, e := make([]float64, predictiveDraws), make([]float64, predictiveDraws)
	for i := range z {
		middle := float64(i) + 0.5
		_, turn := math.Modf(middle * math.Phi)
		z[i], e[i] = distuv.UnitNormal.Quantile(turn), -math.Log(middle/predictiveDraws)
	}
	return d.mixture(s, x, dist.SharedScores(x, z, 1), Reshape(ConstAs(x, e), -1, 1, 1))
}

// mixture has one Normal for each draw of the noise z and e (see dist.Gamma.LogDraw).
func (d detlefsen) mixture(s net.Scope, x *Node, z dist.Scores, e *Node) scaleMixture {
	variance := s.In("variance")
	positive := func(name string) *Node { return AddScalar(net.Positive(d.function(variance, name, x)), tiny) }
	precision := dist.Gamma{Shape: positive("shape"), Rate: Reciprocal(positive("scale"))} // [targets, rows]
	blend := gate.Gate{
		Centres: s.Fixed("centres", initial.KMeansCentres(kMeansStarts), min(d.Detlefsen.Centres, d.Rows), d.Inputs),
		Width:   net.Positive(variance.Weight("gate-width", net.Constant(rawGateWidth), 1, 1)),
		Far:     s.Fixed(farVariance, net.Constant(1), d.Targets, 1),
	}
	mean := d.function(s, "mean", x)                // [targets, rows]
	precisions := Exp(precision.LogDraw(z, e))      // [draws, targets, rows]
	near := Reciprocal(AddScalar(precisions, tiny)) // The variance where there are data.
	return scaleMixture{mean: mean, variances: blend.Blend(x, near)}
}
