package infer_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// moments are the mean and the std of each element, by name.
type moments map[string][2]float64

// checkDraws holds means to 0.1 std and stds to 15%.
func checkDraws(t *testing.T, p *infer.Posterior, want moments) map[string]infer.Summary {
	t.Helper()
	t.Log(p)
	got := map[string]infer.Summary{}
	for _, s := range vvtest.Must(p.Draws(t.Context(), 4000, 1))(t).Summary() {
		got[s.Name] = s
	}
	for name, moment := range want {
		mean, std := moment[0], moment[1]
		vvtest.Near(t, "mean of "+name, got[name].Mean, mean, 0.1*std)
		vvtest.Near(t, "std of "+name, got[name].Std, std, 0.15*std)
	}
	return got
}

// Each model is a normalised prior. So its evidence is 1 only if the Jacobian is right.
func TestConstraints(t *testing.T) {
	for name, c := range map[string]struct {
		define func(m *infer.Model)
		want   moments
	}{
		"positive": {
			func(m *infer.Model) { m.Add(dist.LogProb(m.Positive("x", 2, 3)).Gamma(4, 0.01)) },
			moments{"x[0,0]": {400, 200}, "x[1,2]": {400, 200}},
		},
		"bounded": {
			func(m *infer.Model) { m.Add(ConstAs(m.Bounded("x", 10, 16), -math.Log(6))) },
			moments{"x": {13, math.Sqrt(3)}},
		},
		"bounded above": {
			func(m *infer.Model) {
				m.Add(dist.LogProb(AddScalar(Neg(m.Bounded("x", math.Inf(-1), 5)), 5)).Exponential(2))
			},
			moments{"x": {4.5, 0.5}},
		},
		"ordered": { // The order statistics of three standard Normals, which have 3! orders.
			func(m *infer.Model) {
				m.Add(AddScalar(dist.LogProb(m.Ordered("x", 3)).Normal(0, 1), math.Log(6)/3))
			},
			moments{"x[0]": {-0.8463, 0.748}, "x[1]": {0, 0.6698}, "x[2]": {0.8463, 0.748}},
		},
		"simplex": {
			func(m *infer.Model) { m.Add(dist.LogProb(m.Simplex("x", 3)).Dirichlet([]float64{1, 2, 5})) },
			moments{"x[0]": {0.125, 0.1102}, "x[1]": {0.25, 0.1443}, "x[2]": {0.625, 0.1614}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := vvtest.Must(infer.FitModel(t.Context(), c.define, infer.Options{}))(t)
			checkDraws(t, p, c.want)
			vvtest.Near(t, "log evidence", p.Verdict().Estimate, 0, 0.05)
		})
	}
}

// The reference is posteriordb's.
func TestAFunnelWithNoMode(t *testing.T) {
	for _, options := range []infer.Options{{}, {Family: infer.VGP{}, Steps: 1500, Batch: 32}} {
		p := vvtest.Must(infer.FitModel(t.Context(), schools, options))(t)
		got := checkDraws(t, p, moments{"mu": {4.41, 3.31}, "tau": {3.60, 3.20}, "theta[0]": {6.15, 5.62}})
		vvtest.Near(t, "5% quantile of tau", got["tau"].Q05, 0.257, 0.08)
	}
	p := vvtest.Must(infer.FitModel(t.Context(), schools, infer.Options{Family: infer.FullRank{}, Steps: 300}))(t)
	if p.Verdict().Trusted() {
		t.Errorf("a Normal cannot follow a funnel, and yet: %s", p)
	}
}

// With no data the posterior is the prior, whose scales have no mode and whose evidence is 1.
func TestTwoFunnelsInRawUnits(t *testing.T) {
	p := vvtest.Must(infer.FitModel(t.Context(), func(m *infer.Model) {
		for _, group := range []struct {
			name     string
			logScale float64
		}{{"a", 7}, {"b", -3}} {
			logScale := m.Real("log scale of " + group.name)
			m.Add(dist.LogProb(logScale).Normal(group.logScale, 1))
			m.Add(dist.LogProb(m.Real(group.name, 10)).Normal(500, Exp(logScale)))
		}
	}, infer.Options{}))(t)
	checkDraws(t, p, moments{"log scale of a": {7, 1}, "log scale of b": {-3, 1}})
	vvtest.Near(t, "log evidence", p.Verdict().Estimate, 0, 0.05)
}

// With a known noise and a flat prior, the posterior is N(least squares, σ²(XᵀX)⁻¹).
func TestACubicInRawYears(t *testing.T) {
	const n, sigma = 60, 5e4
	rng := random.Stream(1, "years")
	x, y := mat.NewDense(n, 4, nil), make([]float64, n)
	var rows [][]float64
	for i := range n {
		year := float64(1960 + i)
		x.SetRow(i, []float64{1, year, year * year, year * year * year})
		y[i] = 3e6 + 2e4*(year-1960) + sigma*rng.NormFloat64()
		rows = append(rows, x.RawRowView(i))
	}
	var qr mat.QR
	qr.Factorize(x)
	var pseudoInverse mat.Dense // Its rows map y to each coefficient.
	_ = qr.SolveTo(&pseudoInverse, false, mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)))
	want := moments{}
	for j := range 4 {
		row := pseudoInverse.RawRowView(j)
		want[fmt.Sprintf("beta[%d]", j)] = [2]float64{floats.Dot(row, y), sigma * floats.Norm(row, 2)}
	}
	cubic := func(m *infer.Model) { m.Add(dist.LogProb(y).Normal(m.Linear(rows, m.Real("beta", 4)), sigma)) }
	checkDraws(t, vvtest.Must(infer.FitModel(t.Context(), cubic, infer.Options{}))(t), want)
}

// Under a flat prior, the mean count of a group with a total of k in n rows is Gamma(k, n).
// The covariate is so large that most starts overflow.
func TestAPoissonRegressionInRawUnits(t *testing.T) {
	const income = 5e4
	counts, groups := []int{3, 1, 4, 20, 25, 15}, []int{0, 0, 0, 1, 1, 1}
	p := vvtest.Must(infer.FitModel(t.Context(), func(m *infer.Model) {
		logMeans := m.Linear([][]float64{{1, income}, {1, 2 * income}}, m.Real("beta", 2))
		m.Derived("mean", Exp(logMeans))
		m.Add(dist.LogProb(counts).PoissonLog(m.Pick(logMeans, groups...)))
	}, infer.Options{}))(t)
	checkDraws(t, p, moments{"mean[0]": {8.0 / 3, math.Sqrt(8) / 3}, "mean[1]": {20, math.Sqrt(60) / 3}})
}

func TestDrawsByName(t *testing.T) {
	p := vvtest.Must(infer.FitModel(t.Context(), func(m *infer.Model) {
		a, b := m.Real("a"), m.Real("b", 9)
		m.Derived("sum", Add(a, m.Pick(b, 8)))
		m.Add(dist.LogProb(a).Normal(1e6, 0.01), dist.LogProb(b).Normal(0, 1))
	}, infer.Options{}))(t)
	draws := vvtest.Must(p.Draws(t.Context(), 500, 1))(t)
	if want := []string{"a", "b", "sum"}; !reflect.DeepEqual(draws.Names(), want) {
		t.Errorf("names %q, want %q", draws.Names(), want)
	}
	sums := vvtest.Must(draws.Of("sum"))(t)
	for j, draw := range vvtest.Must(draws.Vectors("b", "a"))(t) {
		vvtest.Near(t, "a + b[8]", draw[9]+draw[8], sums[j], 0)
	}
	if !strings.Contains(draws.String(), "999999.98") {
		t.Errorf("the summary lacks the digits of a's 5%% quantile:\n%s", draws)
	}
	plot := vvtest.Must(draws.Pairs("a", "b[0]"))(t)
	if png := vvtest.Must(plot.PNG())(t); len(plot.Rows) != 2 || len(png) == 0 {
		t.Errorf("the pairs plot has %d rows and %d bytes", len(plot.Rows), len(png))
	}

	_, err := draws.Of("b")
	vvtest.Fails(t, err, "b[0]")
	_, err = draws.Of("b[9]")
	vvtest.Fails(t, err, "a, b, sum")
	_, err = draws.Pairs()
	vvtest.Fails(t, err, "name some")
}

func TestAFaultyModelIsAPlainError(t *testing.T) {
	for want, define := range map[string]func(m *infer.Model){
		"declares no parameter":  func(*infer.Model) {},
		`"a" is empty or taken`:  func(m *infer.Model) { m.Add(m.Real("a"), m.Real("a")) },
		"at least 1":             func(m *infer.Model) { m.Real("a", 0) },
		"below its upper bound":  func(m *infer.Model) { m.Bounded("a", 1, 0) },
		"elements 0 to 1":        func(m *infer.Model) { m.Pick(m.Real("a", 2), 1, 2) },
		"row 1 of the design":    func(m *infer.Model) { m.Linear([][]float64{{1}, {math.NaN()}}, m.Real("a")) },
		"draws as its last axis": func(m *infer.Model) { m.Add(Transpose(m.Real("a", 3), 0, 1)) },
		"declare a bounded":      func(m *infer.Model) { m.Add(dist.LogProb(m.Real("a")).Exponential(1)) },
		"nothing holds b[1]":     func(m *infer.Model) { m.Add(dist.LogProb(m.Pick(m.Real("b", 2), 0)).Normal(0, 1)) },
		"improper: nothing holds": func(m *infer.Model) {
			m.Add(dist.LogProb([]float64{1, 2}).Normal(Add(m.Real("a"), m.Real("b")), 1))
		},
		"improper": func(m *infer.Model) { // The classes are separated, so any large slope fits.
			m.Add(dist.LogProb([]int{0, 1}).BernoulliLogit(Mul(m.Real("slope"), m.Data([]int{-1, 1}))))
		},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := infer.FitModel(t.Context(), define, infer.Options{})
			vvtest.Fails(t, err, want)
		})
	}
}
