package vae

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/losstest"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/train"
)

const testValues, testLatent = 5, 2

func objectives(t *testing.T, method string) (all []losstest.Objective) {
	t.Helper()
	s := vvtest.Must(Options{Method: method, Budget: train.Quick}.Settings(100))(t)
	s.Hidden, s.Latent, s.Batch, s.Codes, s.PriorOptions.Components = []int{6}, testLatent, 8, 2, 3
	for i, p := range vvtest.Must(newLearner(s, testValues))(t).phases() {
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
		for i, spec := range o.Specs {
			clear(o.Weights[i])
			for j := spec.Dims[1] - 1; spec.Dims[1] > 1 && j < len(o.Weights[i]); j += spec.Dims[1] {
				o.Weights[i][j] = bias
			}
		}
		want := float64(o.Problem.BatchRows) * testLatent * ((bias*bias+positive*positive-1)/2 - math.Log(positive))
		for _, x := range o.Rows.RawMatrix().Data {
			want -= objective(x)
		}
		vvtest.Near(t, "loss of "+method, o.Loss(t), want, 1e-7*math.Abs(want))
	}
}
