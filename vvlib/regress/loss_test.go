package regress

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/compute/support/xslices"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// objective is a method's loss on one fixed batch, as a function of its weights.
type objective struct {
	problem train.Problem
	specs   []net.Spec
	weights [][]float64
	rows    *mat.Dense // [columns, rows]
	noise   []float64
}

const testInputs = 3

func newObjective(t *testing.T, method string, targets int, adjust func(*Settings)) objective {
	t.Helper()
	s := vvtest.Must(Defaults(method, 16))(t)
	s.MLP.Hidden, s.PriorOptions.Components, s.Draws, s.Detlefsen.Centres = []int{6}, 5, 3, 4
	if adjust != nil {
		adjust(&s)
	}
	phases := vvtest.Must(newLearner(s, Shape{Rows: 16, Inputs: testInputs, Targets: targets}))(t).phases()
	o := objective{problem: phases[len(phases)-1].problem, noise: make([]float64, 1000)}
	rng := random.Stream(1, "objective")
	o.rows = mat.NewDense(o.problem.Columns, o.problem.BatchRows, nil)
	o.rows.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, o.rows)
	for i := range o.noise {
		o.noise[i] = rng.ExpFloat64() // Serves as Normal noise too; any fixed values do.
	}
	o.specs = vvtest.Must(net.Declare(vvtest.Must(backend.Open("go"))(t), func(g *Graph, s net.Scope) {
		rows := Parameter(g, "rows", shapes.Make(dtypes.Float32, o.problem.Columns, o.problem.BatchRows))
		o.problem.Loss(s, &train.Batch{Rows: rows, Extras: ConstAs(rows, []float64{1})})
	}))(t)
	inputs := mat.DenseCopyOf(o.rows.Slice(0, testInputs, 0, o.problem.BatchRows).T())
	for _, spec := range o.specs {
		o.weights = append(o.weights, xslices.Map(spec.Initial(1, inputs).Values, func(w float32) float64 {
			return float64(w) + 0.1*rng.NormFloat64()
		}))
	}
	return o
}

// compile returns a function that gives the summed loss, then its gradient in each weight.
func (o objective) compile(t *testing.T, device compute.Backend, dtype dtypes.DType) func(weights [][]float64) [][]float64 {
	t.Helper()
	exec := vvtest.Must(NewExec(device, func(in []*Node) []*Node {
		in = xslices.Map(in, func(x *Node) *Node { return ConvertDType(x, dtype) })
		weights := in[2:]
		for i, spec := range o.specs {
			weights[i] = Reshape(weights[i], spec.Dims...)
		}
		batch := &train.Batch{Rows: Reshape(in[0], o.problem.Columns, -1), Noise: in[1], Extras: ConstAs(in[0], []float64{1})}
		loss := ReduceAllSum(o.problem.Loss(net.Bind(o.specs, weights), batch))
		return xslices.Map(append([]*Node{loss}, autodiff.Gradient(loss, weights...)...), func(x *Node) *Node { return ConvertDType(x, dtypes.Float64) })
	}))(t)
	t.Cleanup(exec.Finalize)
	return func(weights [][]float64) [][]float64 {
		arguments := xslices.Map(append([][]float64{o.rows.RawMatrix().Data, o.noise}, weights...), func(x []float64) any { return x })
		return xslices.Map(vvtest.Must(exec.Call(arguments...))(t), tensors.MustCopyFlatData[float64])
	}
}

// eachObjective covers every method. The numbers of targets take turns, since
// each has an estimator of its own, and vbem-star and Detlefsen take them all.
func eachObjective(t *testing.T, test func(*testing.T, objective)) {
	t.Helper()
	for i, m := range Methods() {
		for targets := 1; targets <= 3; targets++ {
			if targets == 1+i%3 || m.Name == "vbem-star" || m.Name == "detlefsen" {
				t.Run(fmt.Sprint(m.Name, "/", targets), func(t *testing.T) {
					test(t, newObjective(t, m.Name, targets, func(s *Settings) { s.Detlefsen.Misscaled = targets == 3 }))
				})
			}
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachObjective(t, func(t *testing.T, o objective) {
		const step = 1e-6
		evaluate, rng := o.compile(t, vvtest.Backend(t), dtypes.Float64), random.Stream(2, "direction")
		gradients := evaluate(o.weights)[1:]
		for i, spec := range o.specs {
			if spec.Fixed {
				continue
			}
			direction := xslices.Map(o.weights[i], func(float64) float64 { return rng.NormFloat64() })
			lossAt := func(distance float64) float64 {
				moved := slices.Clone(o.weights)
				moved[i] = floats.AddScaledTo(make([]float64, len(direction)), o.weights[i], distance, direction)
				return evaluate(moved)[0][0]
			}
			want := (lossAt(step) - lossAt(-step)) / (2 * step)
			vvtest.Near(t, "slope along "+spec.Name, floats.Dot(gradients[i], direction), want, 1e-5*(0.1+math.Abs(want)))
			if want == 0 {
				t.Errorf("the loss does not depend on %s", spec.Name)
			}
		}
	})
}

func TestBackendsAgreeOnLossesAndGradients(t *testing.T) {
	xla, embedded := vvtest.XLA(t), vvtest.Must(backend.Open("go"))(t)
	eachObjective(t, func(t *testing.T, o objective) {
		got, want := o.compile(t, xla, dtypes.Float32)(o.weights), o.compile(t, embedded, dtypes.Float32)(o.weights)
		for i := range want {
			vvtest.Near(t, fmt.Sprint("distance in output ", i), floats.Distance(got[i], want[i], 2), 0, 1e-4*(0.1+floats.Norm(want[i], 2)))
		}
	})
}

// With every hidden weight zero, each network returns its output bias, and the
// loss of the standard prior can be integrated with gonum alone.
func TestELBOMatchesDirectIntegration(t *testing.T) {
	const mean, rawShape, rawRate = 0.3, 1.2, -0.4
	o := newObjective(t, "standard", 1, nil)
	for i, spec := range o.specs {
		clear(o.weights[i])
		o.weights[i][len(o.weights[i])-1] = map[string]float64{"mean/output": mean, "shape/output": rawShape, "rate/output": rawRate}[spec.Name]
	}
	q := distuv.Gamma{Alpha: 1 + math.Log1p(math.Exp(rawShape)), Beta: math.Log1p(math.Exp(rawRate))}
	p := distuv.Gamma{Alpha: 1, Beta: 1e-3}
	const width = 0.01
	want := 0.0
	for logLambda := -15.0; logLambda < 6; logLambda += width {
		lambda := math.Exp(logLambda)
		for _, y := range o.rows.RawRowView(testInputs) {
			fit := distuv.Normal{Mu: mean, Sigma: 1 / math.Sqrt(lambda)}.LogProb(y)
			want += width * lambda * q.Prob(lambda) * (q.LogProb(lambda) - p.LogProb(lambda) - fit)
		}
	}
	vvtest.Near(t, "loss", o.compile(t, vvtest.Backend(t), dtypes.Float64)(o.weights)[0][0], want, 1e-7*want)
}

func TestOnlyPriorsThatNeedDrawsTakeThem(t *testing.T) {
	for method, draws := range map[string]bool{"vamp": false, "vbem-star": false, "vamp-star": true, "xvamp-star": true} {
		o := newObjective(t, method, 1, nil)
		evaluate := o.compile(t, vvtest.Must(backend.Open("go"))(t), dtypes.Float64)
		before := evaluate(o.weights)[0][0]
		clear(o.noise)
		if depends := evaluate(o.weights)[0][0] != before; depends != draws {
			t.Errorf("%s: the loss depends on the noise: %t", method, depends)
		}
	}
}
