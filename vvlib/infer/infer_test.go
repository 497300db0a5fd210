package infer_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

var families = map[string]infer.Family{
	"mean-field": infer.MeanField{}, "mixture": infer.Mixture{},
	"flow": infer.Flow{Length: 4}, "hamiltonian": infer.Hamiltonian{Steps: 4},
	"full-rank": infer.FullRank{}, "vgp": infer.VGP{}, "factorised vgp": infer.VGP{Factorised: true},
}

// fit also checks that the bound is one.
func fit(t *testing.T, p infer.Problem, o infer.Options) (*infer.Posterior, infer.Evidence) {
	t.Helper()
	posterior := vvtest.Must(infer.Fit(t.Context(), p.Target, o))(t)
	e := vvtest.Must(posterior.Evaluate(t.Context(), 30_000))(t)
	t.Logf("%s, closed %.2f, auxiliary %.2f", e, p.Closed(e), e.Auxiliary)
	if !(e.Bound <= 4*e.BoundSE && e.Bound < e.Estimate) {
		t.Errorf("the log evidence is 0, and the fit has %s", e)
	}
	return posterior, e
}

func TestContract(t *testing.T) {
	p := infer.Chain(2)
	for name, family := range families {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			posterior, e := fit(t, p, infer.Options{Family: family, Steps: 1200, Cold: true, Raw: true})
			if name == "mean-field" {
				vvtest.Near(t, "bound", e.Bound, -p.Gap, 0.03)
			} else {
				vvtest.Near(t, "estimate", e.Estimate, 0, 0.08)
				vvtest.Near(t, "share of the gap closed", p.Closed(e), 1, 0.7)
			}
			var first []float64
			for _, z := range vvtest.Must(posterior.Sample(t.Context(), 2000, 1))(t) {
				first = append(first, z[0])
			}
			vvtest.Near(t, "mean", stat.Mean(first, nil), 0, 0.15)

			brief := func() [][]float64 {
				options := infer.Options{Family: family, Steps: 10, Importance: 3}
				again := vvtest.Must(infer.Fit(t.Context(), p.Target, options))(t)
				return vvtest.Must(again.Sample(t.Context(), 5, 1))(t)
			}
			if one, other := brief(), brief(); !reflect.DeepEqual(one, other) {
				t.Error("one seed gave two posteriors")
			}
		})
	}
}

func TestLeapfrogStepsStayFiniteOnABanana(t *testing.T) {
	t.Parallel()
	p := infer.Banana()
	_, e := fit(t, p, infer.Options{Family: infer.Hamiltonian{Steps: 4}, Steps: 2500})
	vvtest.Near(t, "share of the gap closed", p.Closed(e), 1, 0.7)
}

func TestTheVGPMeetsItsThresholds(t *testing.T) {
	for _, c := range []struct {
		infer.Problem
		closed, within float64
		seeds          uint64 // Two modes may take the best of three starts.
	}{
		{infer.Chain(2), 0.9, 0.02, 1}, {infer.Chain(10), 0.9, 0.05, 1},
		{infer.Banana(), 0.4, 0.15, 1}, {infer.TwoModes(), 0.2, 0.05, 3},
	} {
		meets := func(t *testing.T, raw bool) bool {
			for seed := range c.seeds {
				posterior, e := fit(t, c.Problem, infer.Options{Family: infer.VGP{}, Seed: seed, Steps: 4000, Raw: raw})
				balance := 0.0 // The share of the draws in the upper mode, less a half.
				for _, z := range vvtest.Must(posterior.Sample(t.Context(), 1000, 1))(t) {
					balance += math.Copysign(0.0005, z[0]+z[1])
				}
				isBalanced := c.Name != "two modes" || math.Abs(balance) < 0.2
				if c.Closed(e) >= c.closed && math.Abs(e.Estimate) < c.within && isBalanced {
					return true
				}
			}
			return false
		}
		t.Run(fmt.Sprint(c.Name, c.Dims), func(t *testing.T) {
			t.Parallel()
			_, plain := fit(t, c.Problem, infer.Options{Family: infer.MeanField{}, Steps: 2000, Cold: true})
			vvtest.Near(t, "mean-field's bound", plain.Bound, -c.Gap, 0.04)
			for _, raw := range []bool{true, false} {
				if !meets(t, raw) {
					t.Errorf("with Raw %t, the thresholds were missed", raw)
				}
			}
		})
	}
}

func TestImportanceWeightingWidensAProposal(t *testing.T) {
	options := infer.Options{Family: infer.MeanField{}, Steps: 1000, Importance: 20, Batch: 16, Raw: true}
	_, e := fit(t, infer.Chain(2), options)
	vvtest.Near(t, "estimate", e.Estimate, 0, 0.03)
	if e.Bound > -2 {
		t.Errorf("a q that covers the posterior has a far lower ELBO than the best, -0.83; got %s", e)
	}
}

func TestAMixtureLearnsItsWeights(t *testing.T) {
	lopsided := infer.Target{Dims: 1, LogJoint: func(z *Node) *Node {
		at := func(mean, weight float64) *Node {
			return MulScalar(Exp(infer.StandardLogProb(MulScalar(AddScalar(z, -mean), 3))), 3*weight)
		}
		return Log(AddScalar(Add(at(-1, 0.15), at(1, 0.85)), 1e-30))
	}}
	options := infer.Options{Family: infer.Mixture{Components: 3}, Steps: 2500, Seed: 1, Raw: true}
	_, e := fit(t, infer.Problem{Target: lopsided}, options)
	vvtest.Near(t, "bound", e.Bound, 0, 0.02) // The best equal weights give −0.085.
}

func TestErrorsSayWhatIsWrong(t *testing.T) {
	walled := func(z *Node) *Node { return ReduceSum(Add(MulScalar(z, 9), Sqrt(AddScalar(Neg(z), 2))), 0) }
	for want, c := range map[string]struct {
		density infer.LogDensity
		family  infer.Family
	}{
		"is NaN at z":     {func(z *Node) *Node { return ReduceSum(Log(z), 0) }, nil},
		"wrong shape":     {Square, nil},
		"ill-conditioned": {infer.StandardLogProb, infer.VGP{Points: 200, Jitter: 1e-7}},
		"NaN or infinite": {walled, infer.MeanField{}},
	} {
		target := infer.Target{Dims: 2, LogJoint: c.density}
		_, err := infer.Fit(t.Context(), target, infer.Options{Family: c.family, Steps: 1000})
		vvtest.Fails(t, err, want)
	}
}
