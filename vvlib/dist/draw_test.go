package dist_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func unitRate(alpha *Node) dist.Gamma { return dist.Gamma{Shape: alpha, Rate: OnesLike(alpha)} }

func scores(z *Node) dist.Scores { return dist.ScoresOf(InsertAxes(StopGradient(z), 0)) }

func logDraw(in []*Node) *Node { return unitRate(in[0]).LogDraw(scores(in[1]), InsertAxes(in[2], 0)) }

func TestQuantileAndItsGradientMatchOracle(t *testing.T) {
	isSmall := func(r vvtest.Row) bool { return r.Number("alpha") < 1 }
	rows := slices.DeleteFunc(vvtest.Oracle(t, "gamma_reparam"), isSmall)
	in := columns(rows, "alpha", "cdf")
	for i, p := range in[1] {
		in[1][i] = distuv.UnitNormal.Quantile(p)
	}
	quantile := func(in []*Node) *Node { return Exp(unitRate(in[0]).LogQuantile(scores(in[1]))) }
	got := evaluate(t, dtypes.Float32, quantile, in...)
	for i, row := range rows {
		vvtest.Near(t, fmt.Sprint("quantile of ", row), got[0][i], row.Number("x"), 3e-4*row.Number("x"))
		vvtest.Near(t, fmt.Sprint("gradient of ", row), got[1][i], row.Number("dx_dalpha"), 3e-3*row.Number("dx_dalpha"))
	}
}

// Below a shape of 1 a draw takes two noises, so many pairs give the same value
// x. Their gradients, averaged, must be the implicit gradient at x.
func TestSmallShapeGradientMatchesOracleOnAverage(t *testing.T) {
	const points = 2001
	tested := 0
	for _, row := range vvtest.Oracle(t, "gamma_reparam") {
		alpha, x := row.Number("alpha"), row.Number("x")
		if alpha >= 1 || row.Number("cdf") > 0.999 {
			continue
		}
		tested++
		// Given x, the draw of shape α+1 is x plus a standard exponential.
		z, e := make([]float64, points), make([]float64, points)
		for i := range z {
			raised := x - math.Log((float64(i)+0.5)/points)
			z[i] = distuv.UnitNormal.Quantile(mathext.GammaIncReg(alpha+1, raised))
			e[i] = alpha * math.Log(raised/x)
		}
		got := evaluate(t, dtypes.Float64, logDraw, slices.Repeat([]float64{alpha}, points), z, e)
		want := row.Number("dx_dalpha") / x
		vvtest.Near(t, fmt.Sprint("log draw of ", row), stat.Mean(got[0], nil), math.Log(x), 1e-3)
		vvtest.Near(t, fmt.Sprint("gradient of ", row), stat.Mean(got[1], nil), want, 3e-3*want)
	}
	if tested < 10 {
		t.Errorf("only %d rows were tested", tested)
	}
}

func TestDrawsFollowTheirDistribution(t *testing.T) {
	const n = 20_000
	rng := random.Stream(1, "draws")
	for _, alpha := range []float64{0.2, 1, 1.7, 40, 1e4} {
		z, e := make([]float64, n), make([]float64, n)
		for i := range z {
			z[i], e[i] = rng.NormFloat64(), rng.ExpFloat64()
		}
		got := evaluate(t, dtypes.Float32, logDraw, slices.Repeat([]float64{alpha}, n), z, e)
		// d/dα E log g is the trigamma function, ζ(2, α).
		mean, std := stat.MeanStdDev(got[1], nil)
		vvtest.Near(t, fmt.Sprint("mean gradient at shape ", alpha), mean, mathext.Zeta(2, alpha), 4*std/math.Sqrt(n))

		ranks := got[0]
		for i, logValue := range ranks {
			ranks[i] = mathext.GammaIncReg(alpha, math.Exp(logValue))
		}
		slices.Sort(ranks)
		distance := floats.Distance(ranks, floats.Span(make([]float64, n), 0, 1), math.Inf(1))
		vvtest.Near(t, fmt.Sprint("Kolmogorov distance at shape ", alpha), distance, 0, 1.95/math.Sqrt(n))
	}
}

// A V3AE draws 784 precisions at once, in float32. Against one component, the
// mean of its estimates and of their gradients must be the closed form's.
func TestDrawsOfAWholeImageGiveTheExactKLOnAverage(t *testing.T) {
	const pixels, draws = 784, 200
	rng := random.Stream(1, "image")
	alpha, z := make([]float64, pixels), make([]float64, pixels*draws)
	for i := range alpha {
		alpha[i] = 1.5 + 6*rng.Float64()
	}
	for i := range z {
		z[i] = rng.NormFloat64()
	}
	kl := func(estimate bool) [][]float64 {
		return evaluate(t, dtypes.Float32, func(in []*Node) *Node {
			shape := BroadcastToDims(Reshape(in[0], pixels, 1), pixels, draws)
			q := dist.Gamma{Shape: shape, Rate: MulScalar(OnesLike(shape), 0.004)}
			ones := OnesLike(Reshape(in[0], pixels, 1))
			p := dist.Gamma{Shape: MulScalar(ones, 3), Rate: MulScalar(ones, 0.002)}
			if estimate {
				rule := dist.MonteCarlo(Reshape(StopGradient(in[1]), 1, pixels, draws))
				return ReduceAllMean(q.MixtureKL(dist.GammaMixture{Components: p}, rule))
			}
			return ReduceAllMean(ReduceSum(q.KL(p), 0))
		}, alpha, z)
	}
	got, want := kl(true), kl(false)
	vvtest.Near(t, "KL", got[0][0], want[0][0], 6) // Four standard errors.
	vvtest.Near(t, "mean gradient", stat.Mean(got[1], nil), stat.Mean(want[1], nil), 0.004)
	vvtest.Near(t, "correlation of the gradients", stat.Correlation(got[1], want[1], nil), 1, 0.01)
}
