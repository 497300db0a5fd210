package dist_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// oracleKL takes alpha, beta, and the mixture's weights, shapes and rates.
func oracleKL(in []*Node, rule dist.Rule) *Node {
	logits := BroadcastToDims(Transpose(Log(in[2]), 0, 1), in[2].Shape().Dim(1), in[0].Shape().Dim(1))
	return gamma(in).MixtureKL(dist.GammaMixture{Logits: logits, Components: gamma(in[3:])}, rule)
}

// The paper's estimator is the mean of 20 single draws. Here single draws at
// evenly spread probabilities show that it is unbiased, and give its standard
// error, which the quadrature must beat.
func TestMixtureKLMatchesOracle(t *testing.T) {
	const points = 2000
	z := make([]float64, points)
	for i := range z {
		z[i] = distuv.UnitNormal.Quantile((float64(i) + 0.5) / points)
	}
	for _, name := range []string{"vbem-uniform", "overlapping", "separated", "skewed", "identical"} {
		other := func(r vvtest.Row) bool { return r["mixture"] != name || r.Number("alpha") < 1 }
		mixture := columns(slices.DeleteFunc(vvtest.Oracle(t, "gamma_mixtures"), other), "weight", "a", "b")
		rows := slices.DeleteFunc(vvtest.Oracle(t, "gamma_mixture_kl"), other)
		q := columns(rows, "alpha", "beta")
		quadrature := evaluate(t, dtypes.Float32, func(in []*Node) *Node {
			return oracleKL(in, dist.Quadrature(gamma(in)))
		}, slices.Concat(q, mixture)...)

		repeated := columns(slices.Repeat(rows, points), "alpha", "beta")
		var noise []float64
		for _, score := range z {
			noise = append(noise, slices.Repeat([]float64{score}, len(rows))...)
		}
		draws := evaluate(t, dtypes.Float64, func(in []*Node) *Node {
			return oracleKL(in, dist.MonteCarlo(InsertAxes(StopGradient(in[5]), 0)))
		}, slices.Concat(repeated, mixture, [][]float64{noise})...)

		for i, row := range rows {
			for k, output := range []string{"kl", "d_alpha", "d_beta"} {
				mean, std := ofRow(draws[k], i, len(rows))
				what := fmt.Sprintf("%s of Gamma(%s, %s) against %s", output, row["alpha"], row["beta"], name)
				vvtest.Near(t, "sampled "+what, mean, row.Number(output), 0.02*std)
				vvtest.Near(t, "quadrature's "+what, quadrature[k][i], row.Number(output), std/math.Sqrt(20))
			}
		}
	}
}

// With equal components, a mixture over vectors is one product of Gammas, whose KL is exact.
func TestMixtureKLSumsOverDimensions(t *testing.T) {
	got := evaluate(t, dtypes.Float64, func(in []*Node) *Node {
		q := dist.Gamma{Shape: Reshape(in[0], 2, 3), Rate: Reshape(in[1], 2, 3)}
		p := dist.Gamma{Shape: Reshape(in[2], 2, 1), Rate: Reshape(in[3], 2, 1)}
		four := dist.Gamma{Shape: BroadcastToDims(p.Shape, 2, 4), Rate: BroadcastToDims(p.Rate, 2, 4)}
		return Sub(q.MixtureKL(dist.GammaMixture{Components: four}, dist.Quadrature(q)), ReduceSum(q.KL(p), 0))
	}, []float64{30, 20, 50, 40, 90, 25}, []float64{10, 20, 30, 40, 50, 60}, []float64{3, 0.5}, []float64{0.2, 3})
	for k, differences := range got {
		for i, difference := range differences {
			vvtest.Near(t, fmt.Sprintf("output %d, element %d", k, i), difference, 0, 1e-3)
		}
	}
}

// The rule for two targets meets the same bar on the oracle's mixtures, each
// component serving both dimensions. The reference is a fine product rule.
func TestTwoDimensionalQuadratureBeatsTwentyDraws(t *testing.T) {
	const side = 32
	for _, name := range []string{"vbem-uniform", "overlapping", "separated", "skewed"} {
		other := func(r vvtest.Row) bool { return r["mixture"] != name || r.Number("alpha") < 1 }
		mixture := columns(slices.DeleteFunc(vvtest.Oracle(t, "gamma_mixtures"), other), "weight", "a", "b")
		rows := slices.DeleteFunc(vvtest.Oracle(t, "gamma_mixture_kl"), other)
		kl := func(in []*Node, rule func(dist.Gamma) dist.Rule) *Node {
			twice := func(x *Node, factor float64) *Node { return Concatenate([]*Node{x, MulScalar(x, factor)}, 0) }
			q := []*Node{twice(in[0], 1.5), twice(in[1], 1.2), in[2], twice(in[3], 1), twice(in[4], 1)}
			return oracleKL(q, rule(gamma(q)))
		}
		quadrature := evaluate(t, dtypes.Float32, func(in []*Node) *Node { return kl(in, dist.Quadrature) },
			slices.Concat(columns(rows, "alpha", "beta"), mixture)...)

		noise := make([]float64, 2*side*side*len(rows))
		for i := range len(noise) / 2 {
			point := i / len(rows)
			noise[i] = distuv.UnitNormal.Quantile((float64(point/side) + 0.5) / side)
			noise[len(noise)/2+i] = distuv.UnitNormal.Quantile((float64(point%side) + 0.5) / side)
		}
		draws := evaluate(t, dtypes.Float64, func(in []*Node) *Node {
			return kl(in, func(dist.Gamma) dist.Rule { return dist.MonteCarlo(Reshape(StopGradient(in[5]), 1, 2, -1)) })
		}, slices.Concat(columns(slices.Repeat(rows, side*side), "alpha", "beta"), mixture, [][]float64{noise})...)

		for i, row := range rows {
			for k, output := range []string{"kl", "d_alpha", "d_beta"} {
				mean, std := ofRow(draws[k], i, len(rows))
				vvtest.Near(t, fmt.Sprint(output, " of ", row), quadrature[k][i], mean, std/math.Sqrt(20))
			}
		}
	}
}

// ofRow is the mean and standard deviation of every stride-th value from first on.
func ofRow(values []float64, first, stride int) (mean, std float64) {
	var own []float64
	for i := first; i < len(values); i += stride {
		own = append(own, values[i])
	}
	return stat.MeanStdDev(own, nil)
}
