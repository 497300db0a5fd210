package vae

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/losstest"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/train"
)

const testValues, testLatent = 5, 2

func objectives(t *testing.T, method string) (all []losstest.Objective) {
	t.Helper()
	s := vvtest.Must(Options{Method: method, Budget: train.Quick}.Settings(100))(t)
	s.Hidden, s.Latent, s.Batch, s.Codes, s.PriorOptions.Components = []int{6}, testLatent, 8, 2, 3
	for i, p := range vvtest.Must(newLearner(s, testValues, nil))(t).phases() {
		all = append(all, losstest.New(t, p.problem, []int{testValues, testLatent}[i])) // Detlefsen's centres are codes.
	}
	return all
}

func TestGradients(t *testing.T) {
	for _, method := range Methods() {
		for _, o := range objectives(t, method.Name) {
			t.Run(method.Name+"/finite differences", o.CheckGradients)
			t.Run(method.Name+"/both backends", o.CheckBackendsAgree)
		}
	}
}

// With every weight zero but the output biases, each network is a constant, and
// gonum alone gives each method's loss.
func TestLossesMatchTheirDefinitions(t *testing.T) {
	const bias = 0.4
	positive := math.Log1p(math.Exp(bias))
	normal := func(std float64) func(float64) float64 { return distuv.Normal{Mu: bias, Sigma: std}.LogProb }
	prior := distuv.Gamma{Alpha: 3, Beta: 0.002}
	overPrecision := func(penalty float64) func(float64) float64 {
		return func(x float64) (sum float64) {
			const width = 0.01
			q := distuv.Gamma{Alpha: 1.5 + positive, Beta: positive}
			for logLambda := -15.0; logLambda < 6; logLambda += width {
				lambda := math.Exp(logLambda)
				likelihood, logRatio := normal(1/math.Sqrt(lambda))(x), q.LogProb(lambda)-prior.LogProb(lambda)
				sum += width * lambda * q.Prob(lambda) * (likelihood - penalty*logRatio)
			}
			return sum
		}
	}
	for method, objective := range map[string]func(x float64) float64{
		"fixed-1": normal(1), "fixed-0.001": normal(math.Sqrt(0.001)),
		"vae": normal(positive), "vae-bn": normal(positive),
		"vae-split": normal(positive), "vae-split-bn": normal(positive),
		"map":      func(x float64) float64 { return normal(positive)(x) + prior.LogProb(1/(positive*positive)) },
		"student":  distuv.StudentsT{Mu: bias, Sigma: positive + 1e-6, Nu: 3 + positive}.LogProb,
		"v3ae-vap": overPrecision(0), "v3ae-gamma": overPrecision(1),
	} {
		o := objectives(t, method)[0]
		biases := map[string]float64{}
		for _, network := range []string{"encoder", "decoder", "mean", "std", "freedom", "scale", "shape", "rate"} {
			biases[network+"/output"] = bias
		}
		setConstant(o, biases)
		want := float64(o.Problem.BatchRows) * testLatent * ((bias*bias+positive*positive-1)/2 - math.Log(positive))
		for _, x := range o.Rows.RawMatrix().Data {
			want -= objective(x)
		}
		vvtest.Near(t, "loss of "+method, o.Loss(t), want, 1e-7*math.Abs(want))
	}
}

// A mixture over 784 pixels at once gives all of its weight to one component, so each point of v3ae-vbem's
// grid is an optimum of its own, and training ends at the one that it can reach. The published figures are those
// of Gamma(4, 0.25), and ours of Gamma(4, 0.05). Near either, the loss must be that of that one Gamma as the prior.
func TestEachPointOfTheVBEMGridHoldsThePosterior(t *testing.T) {
	const values, batch, shape, residual = 784, 4, 4, 0.1
	s := vvtest.Must(Options{Method: "v3ae-vbem", Budget: train.Quick}.Settings(100))(t)
	s.Hidden, s.Latent, s.Batch = []int{2}, 1, batch
	o := losstest.New(t, vvtest.Must(newLearner(s, values, nil))(t).phases()[0].problem, values)
	o.Rows.Apply(func(int, int, float64) float64 { return residual }, o.Rows)
	rng := random.Stream(1, "noise")
	for i := range o.Noise {
		o.Noise[i] = rng.NormFloat64()
	}
	// lossAt is that of one pixel, where q(λ) is the exact posterior under Gamma(shape, rate).
	lossAt := func(rate float64) float64 {
		setConstant(o, map[string]float64{
			"encoder/output": inverseSoftplus(1),
			"shape/output":   inverseSoftplus(shape + 0.5 - leastShape),
			"rate/output":    inverseSoftplus(rate + residual*residual/2 - 1e-3),
		})
		return o.Loss(t) / (batch * values)
	}
	for _, rate := range []float64{0.05, 0.25} {
		evidence := distuv.StudentsT{Sigma: math.Sqrt(rate / shape), Nu: 2 * shape}.LogProb(residual)
		vvtest.Near(t, fmt.Sprint("loss at a rate of ", rate), lossAt(rate), -evidence+math.Log(144)/values, 0.04)
	}
	if onGrid, between := lossAt(0.25), lossAt(0.235); between < onGrid {
		t.Errorf("the loss is %g at the published optimum, and falls to %g toward a better one", onGrid, between)
	}
}

// setConstant makes each network a constant. Biases of the named layers are as given, and all other weights 0.
func setConstant(o losstest.Objective, biases map[string]float64) {
	for i, spec := range o.Specs {
		clear(o.Weights[i])
		for row := range slices.Chunk(o.Weights[i], spec.Dims[1]) {
			row[len(row)-1] = biases[spec.Name]
		}
	}
}
