package infer_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mathext"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/infer"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/train"
)

// In float32, the last mean would have no digit left for its std.
func TestEveryFamilyFindsAPosteriorFarFromUnitScale(t *testing.T) {
	means, stds := []float64{1000, -0.002, 3e8}, []float64{14, 1e-6, 0.01}
	target := infer.Target{Dims: 3, LogJoint: func(z *Node) *Node {
		return ReduceSum(dist.LogProb(z).Normal(means, stds), 0)
	}}
	want := moments{}
	for i := range means {
		want[fmt.Sprintf("z[%d]", i)] = [2]float64{means[i], stds[i]}
	}
	for name, family := range families {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := infer.Options{Family: family, Steps: 600, Batch: 32}
			checkDraws(t, vvtest.Must(infer.Fit(t.Context(), target, options))(t), want)
		})
	}
}

func TestTheDefaultSolvesTheKnownProblems(t *testing.T) {
	for _, c := range []struct {
		infer.Problem
		want moments
	}{
		{infer.Chain(10), moments{"z[0]": {0, 1}, "z[9]": {0, 1}}},
		{infer.Banana(), moments{"z[0]": {0, 1}, "z[1]": {0, 1.5}}},
		{infer.TwoModes(), moments{"z[0]": {0, math.Sqrt(2.5)}}},
	} {
		t.Run(c.Name, func(t *testing.T) {
			p := vvtest.Must(infer.Fit(t.Context(), c.Target, infer.Options{}))(t)
			checkDraws(t, p, c.want)
			vvtest.Near(t, "log evidence", p.Verdict().Estimate, 0, 0.02)
			vvtest.Near(t, "share of the gap closed", c.Closed(p.Verdict()), 1, 0.2)
		})
	}
}

func TestAChosenFamilyComesWithItsVerdict(t *testing.T) {
	for _, c := range []struct {
		infer.Problem
		family infer.Family
		doubt  string
	}{
		{infer.Chain(10), infer.FullRank{}, ""},
		{infer.Chain(10), infer.MeanField{}, "Pareto-k"},
		{infer.TwoModes(), infer.FullRank{}, "miss a mode"},
	} {
		verdict := vvtest.Must(infer.Fit(t.Context(), c.Target, infer.Options{Family: c.family, Steps: 600}))(t).Verdict()
		if verdict.Trusted() != (c.doubt == "") || !strings.Contains(verdict.Doubt, c.doubt) {
			t.Errorf("%T on the %s: %s; want the doubt %q", c.family, c.Name, verdict, c.doubt)
		}
	}
}

func TestModesFarApartGetTheirOwnWeights(t *testing.T) {
	p := vvtest.Must(infer.FitModel(t.Context(), func(m *infer.Model) {
		m.Add(dist.LogProb(m.Real("x")).NormalMixture([]float64{0.2, 0.8}, []float64{-30, 40}, 1))
	}, infer.Options{}))(t)
	checkDraws(t, p, moments{"x": {26, math.Sqrt(1 + 0.2*0.8*70*70)}})
}

// skewed is 20 independent log-Gamma(1.5) coordinates, too many for a Normal or for the warps.
var skewed = infer.Target{Dims: 20, LogJoint: func(z *Node) *Node {
	return ReduceSum(Add(dist.LogProb(Exp(z)).Gamma(1.5, 1), z), 0)
}}

func TestTheDefaultAnnealsWhereANormalFails(t *testing.T) {
	fit := func() *infer.Posterior { return vvtest.Must(infer.Fit(t.Context(), skewed, infer.Options{}))(t) }
	p := fit()
	if !strings.Contains(p.String(), "annealed") || !p.Verdict().Trusted() {
		t.Errorf("the fit is %s", p)
	}
	want := moments{}
	for i := range skewed.Dims {
		want[fmt.Sprintf("z[%d]", i)] = [2]float64{mathext.Digamma(1.5), math.Sqrt(mathext.Zeta(2, 1.5))}
	}
	checkDraws(t, p, want)
	vvtest.Near(t, "log evidence", p.Verdict().Estimate, 0, 0.1)

	sample := func(p *infer.Posterior) [][]float64 { return vvtest.Must(p.Sample(t.Context(), 3, 1))(t) }
	if !reflect.DeepEqual(sample(p), sample(fit())) {
		t.Error("one seed gave two posteriors")
	}
}

func TestAFitCanBeCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := infer.Fit(ctx, skewed, infer.Options{Progress: func(train.Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestADensityWithFloat32ConstantsStillFits(t *testing.T) {
	target := infer.Target{Dims: 1, LogJoint: func(z *Node) *Node {
		return infer.StandardLogProb(DivScalar(Sub(z, Const(z.Graph(), float32(1000))), 14))
	}}
	checkDraws(t, vvtest.Must(infer.Fit(t.Context(), target, infer.Options{}))(t), moments{"z[0]": {1000, 14}})
}
