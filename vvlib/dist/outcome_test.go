package dist_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func normal(mean, std float64) distuv.Normal { return distuv.Normal{Mu: mean, Sigma: std} }

// Each case is a function of one number, which is an outcome in some and a parameter in others.
var usualDensities = map[string]struct {
	ours  func(x *Node) *Node
	gonum func(x float64) float64
}{
	"Normal": {
		func(x *Node) *Node { return dist.LogProb([]float64{1, 4}).Normal(2, x) },
		func(x float64) float64 { return normal(2, x).LogProb(1) + normal(2, x).LogProb(4) },
	},
	"half-Normal": {
		func(x *Node) *Node { return dist.LogProb(x).HalfNormal(3) },
		func(x float64) float64 { return math.Ln2 + normal(0, 3).LogProb(x) },
	},
	"log-Normal": {
		func(x *Node) *Node { return dist.LogProb(x).LogNormal(1, 0.5) }, distuv.LogNormal{Mu: 1, Sigma: 0.5}.LogProb,
	},
	"Student-t": {
		func(x *Node) *Node { return dist.LogProb(3).StudentT(x, 1, 2.5) },
		func(x float64) float64 { return distuv.StudentsT{Nu: x, Mu: 1, Sigma: 2.5}.LogProb(3) },
	},
	"Cauchy": {
		func(x *Node) *Node { return dist.LogProb(x).Cauchy(1, 2) }, distuv.StudentsT{Nu: 1, Mu: 1, Sigma: 2}.LogProb,
	},
	"half-Cauchy": {
		func(x *Node) *Node { return dist.LogProb(x).HalfCauchy(2) },
		func(x float64) float64 { return math.Ln2 + distuv.StudentsT{Nu: 1, Sigma: 2}.LogProb(x) },
	},
	"Laplace": {
		func(x *Node) *Node { return dist.LogProb(x).Laplace(0.5, 2) }, distuv.Laplace{Mu: 0.5, Scale: 2}.LogProb,
	},
	"exponential": {func(x *Node) *Node { return dist.LogProb(x).Exponential(3) }, distuv.Exponential{Rate: 3}.LogProb},
	"Gamma": {
		func(x *Node) *Node { return dist.LogProb(x).Gamma(2.5, 3) }, distuv.Gamma{Alpha: 2.5, Beta: 3}.LogProb,
	},
	"inverse Gamma": {
		func(x *Node) *Node { return dist.LogProb(x).InverseGamma(2.5, 3) }, distuv.InverseGamma{Alpha: 2.5, Beta: 3}.LogProb,
	},
	"Beta": {func(x *Node) *Node { return dist.LogProb(x).Beta(2, 5) }, distuv.Beta{Alpha: 2, Beta: 5}.LogProb},
	"Dirichlet": {
		func(x *Node) *Node {
			return dist.LogProb(Concatenate([]*Node{MulScalar(x, 0.4), MulScalar(x, 0.6), OneMinus(x)}, 0)).
				Dirichlet([]float64{2, 0.5, 3})
		},
		func(x float64) float64 {
			return distmv.NewDirichlet([]float64{2, 0.5, 3}, nil).LogProb([]float64{0.4 * x, 0.6 * x, 1 - x})
		},
	},
	"Normal mixture": {
		func(x *Node) *Node {
			return dist.LogProb([]int{0, 2}).NormalMixture([]float64{0.3, 0.7}, []float64{-1, 1}, x)
		},
		func(x float64) float64 {
			density := func(y float64) float64 { return 0.3*normal(-1, x).Prob(y) + 0.7*normal(1, x).Prob(y) }
			return math.Log(density(0) * density(2))
		},
	},
	"Bernoulli": {
		func(x *Node) *Node { return dist.LogProb([]bool{true, true, false}).BernoulliLogit(MulScalar(x, 9)) },
		func(x float64) float64 { return 2*math.Log(sigmoid(9*x)) + math.Log(sigmoid(-9*x)) },
	},
	"binomial": {
		func(x *Node) *Node { return dist.LogProb(3).BinomialLogit(10, x) },
		func(x float64) float64 { return distuv.Binomial{N: 10, P: sigmoid(x)}.LogProb(3) },
	},
	"Poisson": {
		func(x *Node) *Node { return dist.LogProb(4).PoissonLog(x) },
		func(x float64) float64 { return distuv.Poisson{Lambda: math.Exp(x)}.LogProb(4) },
	},
	"negative binomial": { // Four failures come before the third success.
		func(x *Node) *Node { return dist.LogProb(4).NegativeBinomialLog(x, 3) },
		func(x float64) float64 {
			success := 3 / (3 + math.Exp(x))
			return distuv.Binomial{N: 6, P: success}.LogProb(2) + math.Log(success)
		},
	},
	"categorical": {
		func(x *Node) *Node {
			return dist.LogProb([]int{2, 0}).CategoricalLogit(Concatenate([]*Node{x, ZerosLike(x), Neg(x)}, 0))
		},
		func(x float64) float64 { return -2 * math.Log(math.Exp(x)+1+math.Exp(-x)) },
	},
}

func TestUsualDensitiesAndTheirSlopesMatchGonum(t *testing.T) {
	const step = 1e-6
	points := []float64{0.05, 0.3, 0.9}
	for name, c := range usualDensities {
		got := evaluate(t, dtypes.Float64, func(in []*Node) *Node { return ReduceSum(c.ours(in[0]), 0) }, points)
		for i, x := range points {
			slope := (c.gonum(x+step) - c.gonum(x-step)) / (2 * step)
			vvtest.Near(t, fmt.Sprint(name, " at ", x), got[0][i], c.gonum(x), 1e-9)
			vvtest.Near(t, fmt.Sprint("slope of ", name, " at ", x), got[1][i], slope, 1e-6*(1+math.Abs(slope)))
		}
	}
}

func TestDataOutsideTheSupportIsAnError(t *testing.T) {
	for want, f := range map[string]func(x *Node) *Node{
		"a count, and is 2.5 at index 1": func(x *Node) *Node { return dist.LogProb([]float64{1, 2.5}).PoissonLog(x) },
		"0 or 1, and is 2 at index 0":    func(x *Node) *Node { return dist.LogProb(2).BernoulliLogit(x) },
		"is NaN at index 0":              func(x *Node) *Node { return dist.LogProb(math.NaN()).Normal(x, 1) },
		"deviation of the Normal must":   func(x *Node) *Node { return dist.LogProb(x).Normal(0, -1) },
		"a class from 0 to 0":            dist.LogProb([]int{0, 1}).CategoricalLogit,
		"not string":                     func(x *Node) *Node { return dist.LogProb("y").Normal(x, 1) },
		"depends on no parameter":        func(*Node) *Node { return dist.LogProb(1).Normal(0, 1) },
		"11 successes in 10 trials":      func(x *Node) *Node { return dist.LogProb([]int{3, 11}).BinomialLogit(10, x) },
		"must have one length":           func(x *Node) *Node { return dist.LogProb([]int{3, 1}).Normal(x, []int{1, 2, 3}) },
	} {
		_, err := CallOnce(vvtest.Go(t), f, [][]float64{{1}})
		vvtest.Fails(t, err, want)
	}
}
