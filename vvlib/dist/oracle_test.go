package dist_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func gamma(in []*Node) dist.Gamma { return dist.Gamma{Shape: in[0], Rate: in[1]} }

// shapeTerms is the size of the terms that cancel in a Gamma's log density.
func shapeTerms(r vvtest.Row) float64 {
	return r.Number("alpha") * (1 + math.Abs(math.Log(r.Number("alpha"))) + math.Abs(math.Log(r.Number("beta"))))
}

var oracleCases = []struct {
	name, table string
	inputs      []string
	outputs     []string // The value, then gradients in the order of the inputs; "" skips one.
	f           func(in []*Node) *Node
	cancels     func(vvtest.Row) float64
}{
	{
		"lgamma", "special", []string{"x"}, []string{"lgamma", "digamma"},
		func(in []*Node) *Node { return dist.Lgamma(in[0]) }, nil,
	},
	{
		"digamma", "special", []string{"x"}, []string{"digamma", "trigamma"},
		func(in []*Node) *Node { return dist.Digamma(in[0]) }, nil,
	},
	{
		"gamma log density", "gamma_logpdf", []string{"alpha", "beta", "x"}, []string{"logpdf"},
		func(in []*Node) *Node { return gamma(in).LogProb(in[2]) }, shapeTerms,
	},
	{
		"entropy", "gamma_entropy", []string{"alpha", "beta"}, []string{"entropy", "d_alpha", "d_beta"},
		func(in []*Node) *Node { return gamma(in).Entropy() }, shapeTerms,
	},
	{
		"KL", "gamma_kl", []string{"alpha", "beta", "prior_a", "prior_b"}, []string{"kl", "d_alpha", "d_beta"},
		func(in []*Node) *Node { return gamma(in).KL(gamma(in[2:])) },
		func(r vvtest.Row) float64 { return shapeTerms(r) + r.Number("prior_a")/r.Number("beta") },
	},
	{
		"expected log likelihood", "expected_loglik", []string{"alpha", "beta", "mu", "y"},
		[]string{"ell", "d_alpha", "d_beta", "d_mu"},
		func(in []*Node) *Node { return dist.ExpectedLogLikelihood(in[3], in[2], gamma(in)) },
		func(r vvtest.Row) float64 { return math.Abs(r.Number("y")) * r.Number("alpha") / r.Number("beta") },
	},
	{
		"student log density", "student_t", []string{"nu", "scale", "loc", "y"}, []string{"logpdf"},
		func(in []*Node) *Node {
			alpha := MulScalar(in[0], 0.5)
			precision := dist.Gamma{Shape: alpha, Rate: Mul(alpha, Square(in[1]))}
			return dist.StudentT{Mean: in[2], Precision: precision}.LogProb(in[3])
		},
		func(r vvtest.Row) float64 { return math.Abs(r.Number("loc")) / r.Number("scale") },
	},
}

func TestOracles(t *testing.T) {
	for _, c := range oracleCases {
		for dtype, precision := range map[dtypes.DType]float64{dtypes.Float64: 1e-13, dtypes.Float32: 1e-5} {
			t.Run(c.name+"/"+dtype.String(), func(t *testing.T) {
				rows := vvtest.Oracle(t, c.table)
				got := evaluate(t, dtype, c.f, columns(rows, c.inputs...)...)
				for i, row := range rows {
					for k, output := range c.outputs {
						want := row.Number(output)
						size := 1 + math.Abs(want)
						if c.cancels != nil {
							size += c.cancels(row)
						}
						if dtype == dtypes.Float64 || size < math.MaxFloat32 {
							vvtest.Near(t, fmt.Sprint(output, " of ", row), got[k][i], want, precision*size)
						}
					}
				}
			})
		}
	}
}
