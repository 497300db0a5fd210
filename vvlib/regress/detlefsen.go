package regress

import (
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/spatial"
	"github.com/vv/vv/vvlib/net"
)

// DetlefsenSettings are the settings of Detlefsen, Jørgensen and Hauberg (2019).
type DetlefsenSettings struct {
	// WarmUp is the share of the budget in which only the mean is trained.
	WarmUp       float64 `json:"warm_up"`
	VarianceRate float64 `json:"variance_rate"`
	// Centres is the number of k-means centres that mark where the data are.
	Centres         int             `json:"centres"`
	MeanBatches     LocalitySampler `json:"mean_batches"`
	VarianceBatches LocalitySampler `json:"variance_batches"`
	// Repeat makes each iteration take enough steps to see most rows.
	Repeat bool `json:"repeat,omitempty"`
	// Misscaled trains with the original toy code's sums, which lack a factor of
	// ½ and make the standard deviation √2 too large.
	Misscaled bool `json:"misscaled,omitempty"`
}

func detlefsenDefaults(s *Settings) {
	s.MLP.Activation, s.MLP.FanInInit = net.ReLU, true
	s.Rate, s.MinDelta = 1e-2, 0
	s.Detlefsen = DetlefsenSettings{
		WarmUp: 0.5, VarianceRate: 1e-4, Centres: 500,
		MeanBatches:     LocalitySampler{Anchors: 1, Picks: 40, Neighbours: 50},
		VarianceBatches: LocalitySampler{Anchors: 2, Picks: 10, Neighbours: 10},
	}
}

// detlefsen samples an inverse-Gamma variance, and blends it with a fixed one
// away from the data. detlefsen_phases.go has its two other tricks.
type detlefsen struct{ design }

const (
	tiny = 1e-8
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
	positive := func(name string) *Node { return AddScalar(net.Positive(d.function(s.In("variance"), name, x)), tiny) }
	precision := dist.Gamma{Shape: positive("shape"), Rate: Reciprocal(positive("scale"))}
	near := Reciprocal(AddScalar(Exp(precision.LogDraw(z, e)), tiny)) // [draws, targets, rows]

	gate := d.gate(s, x) // [1, rows]
	far := Mul(gate, s.Fixed(farVariance, net.Constant(1), d.Targets, 1))
	return scaleMixture{
		mean:      d.function(s, "mean", x),
		variances: Add(Mul(near, InsertAxes(OneMinus(gate), 0)), InsertAxes(far, 0)),
	}
}

// gate rises from 0.001 at a centre to 1 far from all of them.
func (d detlefsen) gate(s net.Scope, x *Node) *Node {
	centres := s.Fixed("centres", kMeansCentres, min(d.Detlefsen.Centres, d.Rows), d.Inputs)
	toEach := Sub(ReduceAndKeep(Square(centres), ReduceSum, 1), op.MatProduct(centres, MulScalar(x, 2)))
	squared := Add(ReduceAndKeep(toEach, ReduceMin, 0), ReduceAndKeep(Square(x), ReduceSum, 0))
	width := net.Positive(s.In("variance").Weight("gate-width", net.Constant(1.5), 1, 1))
	return Sigmoid(AddScalar(Div(MaxScalar(squared, 0), width), -6.90775))
}

func kMeansCentres(rng *rand.Rand, inputs *mat.Dense, into net.Array) {
	const starts = 10
	for i, x := range spatial.KMeans(inputs, into.Dims[0], starts, rng).RawMatrix().Data {
		into.Values[i] = float32(x)
	}
}
