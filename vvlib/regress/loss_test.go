package regress

import (
	"fmt"
	"math"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/losstest"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

const testInputs = 3

func newObjective(t *testing.T, method string, targets int, adjust func(*Settings)) losstest.Objective {
	t.Helper()
	s := vvtest.Must(Defaults(method, 16))(t)
	s.MLP.Hidden, s.PriorOptions.Components, s.Draws, s.Detlefsen.Centres = []int{6}, 5, 3, 4
	if adjust != nil {
		adjust(&s)
	}
	shape := estimator.Shape{Rows: 16, Inputs: testInputs, Targets: targets}
	phases := vvtest.Must(newLearner(s, shape))(t).phases()
	return losstest.New(t, phases[len(phases)-1].problem, testInputs)
}

// Each number of targets has an estimator of its own.
func TestGradients(t *testing.T) {
	for _, m := range Methods() {
		for targets := 1; targets <= 3; targets++ {
			o := newObjective(t, m.Name, targets, func(s *Settings) { s.Detlefsen.Misscaled = targets == 3 })
			t.Run(fmt.Sprint(m.Name, "/", targets, "/finite differences"), o.CheckGradients)
			t.Run(fmt.Sprint(m.Name, "/", targets, "/both backends"), o.CheckBackendsAgree)
		}
	}
}

// Finite differences cannot check these; TestLaterMethodsPullTheMeanAsPublished does.
func TestLaterMethodsAgreeOnBothBackends(t *testing.T) {
	for _, m := range LaterMethods() {
		t.Run(m.Name, newObjective(t, m.Name, 2, nil).CheckBackendsAgree)
	}
}

// setOutputs makes each network a constant, by its name.
func setOutputs(o losstest.Objective, outputs map[string]float64) {
	for i, spec := range o.Specs {
		clear(o.Weights[i])
		bias := len(o.Weights[i]) - 1
		o.Weights[i][bias] = outputs[spec.Name]
	}
}

// With every hidden weight zero, each network returns its output bias, and the
// loss of the standard prior can be integrated with gonum alone.
func TestELBOMatchesDirectIntegration(t *testing.T) {
	const mean, rawShape, rawRate = 0.3, 1.2, -0.4
	o := newObjective(t, "standard", 1, nil)
	setOutputs(o, map[string]float64{"mean/output": mean, "shape/output": rawShape, "rate/output": rawRate})
	q := distuv.Gamma{Alpha: 1 + math.Log1p(math.Exp(rawShape)), Beta: math.Log1p(math.Exp(rawRate))}
	p := distuv.Gamma{Alpha: 1, Beta: 1e-3}
	const width = 0.01
	want := 0.0
	for logLambda := -15.0; logLambda < 6; logLambda += width {
		lambda := math.Exp(logLambda)
		for _, y := range o.Rows.RawRowView(testInputs) {
			fit := distuv.Normal{Mu: mean, Sigma: 1 / math.Sqrt(lambda)}.LogProb(y)
			want += width * lambda * q.Prob(lambda) * (q.LogProb(lambda) - p.LogProb(lambda) - fit)
		}
	}
	vvtest.Near(t, "loss", o.Loss(t), want, 1e-7*want)
}

func TestOnlyPriorsThatNeedDrawsTakeThem(t *testing.T) {
	for method, draws := range map[string]bool{"vamp": false, "vbem-star": false, "vamp-star": true, "xvamp-star": true} {
		o := newObjective(t, method, 1, nil)
		before := o.Loss(t)
		clear(o.Noise)
		if depends := o.Loss(t) != before; depends != draws {
			t.Errorf("%s: the loss depends on the noise: %t", method, depends)
		}
	}
}

// Both methods change the gradient and not the optimum, so finite differences cannot check them.
func TestLaterMethodsPullTheMeanAsPublished(t *testing.T) {
	const mean, raw = 0.3, 1.2
	precision := math.Log1p(math.Exp(raw))
	for method, pull := range map[string]float64{"normal": precision, "beta-nll": math.Sqrt(precision), "faithful": 1} {
		o := newObjective(t, method, 1, nil)
		setOutputs(o, map[string]float64{"mean/output": mean, "precision/output": raw})
		gradient, want := o.Compile(t, vvtest.Backend(t), dtypes.Float64)(o.Weights)[2], 0.0
		for _, y := range o.Rows.RawRowView(testInputs) {
			want += pull * (mean - y)
		}
		vvtest.Near(t, method+"'s pull on "+o.Specs[1].Name, gradient[len(gradient)-1], want, 1e-9)
	}
}
