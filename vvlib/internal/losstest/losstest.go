// Package losstest checks the loss of any train.Problem on one fixed batch.
package losstest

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

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Objective is a loss on one batch, as a function of its weights.
type Objective struct {
	Problem train.Problem
	Specs   []bind.Spec
	Weights [][]float64
	Rows    *mat.Dense // [columns, rows]
	Noise   []float64

	running map[string]*Node
}

// New draws a batch, and weights near their initial values. Weights that start
// from data see the first inputs columns of the batch.
func New(t *testing.T, problem train.Problem, inputs int) Objective {
	t.Helper()
	o := Objective{Problem: problem, Noise: make([]float64, 5000), running: map[string]*Node{}}
	rng := random.Stream(1, "objective")
	o.Rows = mat.NewDense(problem.Columns, problem.BatchRows, nil)
	o.Rows.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, o.Rows)
	for i := range o.Noise {
		o.Noise[i] = rng.ExpFloat64() // Serves as Normal noise too; any fixed values do.
	}
	o.Specs = vvtest.Must(bind.Declare(vvtest.Go(t), func(g *Graph, s net.Scope) {
		rows := Parameter(g, "rows", shapes.Make(dtypes.Float32, problem.Columns, problem.BatchRows))
		problem.Loss(s.Training(o.running), &train.Batch{Rows: rows, Extras: ConstAs(rows, []float64{1})})
	}))(t)
	starts := mat.DenseCopyOf(o.Rows.Slice(0, inputs, 0, problem.BatchRows).T())
	for _, spec := range o.Specs {
		o.Weights = append(o.Weights, xslices.Map(spec.Initial(1, starts).Values, func(w float32) float64 {
			return float64(w) + 0.1*rng.NormFloat64()
		}))
	}
	return o
}

// Compile returns a function that gives the summed loss, then its gradient in each weight.
func (o Objective) Compile(t *testing.T, device compute.Backend, dtype dtypes.DType) func([][]float64) [][]float64 {
	t.Helper()
	exec := vvtest.Must(NewExec(device, func(in []*Node) []*Node {
		in = xslices.Map(in, func(x *Node) *Node { return ConvertDType(x, dtype) })
		weights := in[2:]
		for i, spec := range o.Specs {
			weights[i] = Reshape(weights[i], spec.Dims...)
		}
		batch := &train.Batch{Rows: Reshape(in[0], o.Problem.Columns, -1), Noise: in[1], Extras: ConstAs(in[0], []float64{1})}
		loss := ReduceAllSum(o.Problem.Loss(bind.Scope(o.Specs, weights).Training(map[string]*Node{}), batch))
		outputs := append([]*Node{loss}, autodiff.Gradient(loss, weights...)...)
		return xslices.Map(outputs, func(x *Node) *Node { return ConvertDType(x, dtypes.Float64) })
	}))(t)
	t.Cleanup(exec.Finalize)
	return func(weights [][]float64) [][]float64 {
		inputs := append([][]float64{o.Rows.RawMatrix().Data, o.Noise}, weights...)
		arguments := xslices.Map(inputs, func(x []float64) any { return x })
		return xslices.Map(vvtest.Must(exec.Call(arguments...))(t), tensors.MustCopyFlatData[float64])
	}
}

// Loss is the summed loss in float64.
func (o Objective) Loss(t *testing.T) float64 {
	t.Helper()
	return o.Compile(t, vvtest.Go(t), dtypes.Float64)(o.Weights)[0][0]
}

// CheckGradients compares the gradient of each trained weight with a finite
// difference. It uses the Go backend, and CheckBackendsAgree carries the result to XLA.
func (o Objective) CheckGradients(t *testing.T) {
	t.Helper()
	const step = 1e-6
	evaluate, rng := o.Compile(t, vvtest.Go(t), dtypes.Float64), random.Stream(2, "direction")
	gradients := evaluate(o.Weights)[1:]
	for i, spec := range o.Specs {
		if spec.Fixed || o.running[spec.Name] != nil {
			continue
		}
		direction := xslices.Map(o.Weights[i], func(float64) float64 { return rng.NormFloat64() })
		lossAt := func(distance float64) float64 {
			moved := slices.Clone(o.Weights)
			moved[i] = floats.AddScaledTo(make([]float64, len(direction)), o.Weights[i], distance, direction)
			return evaluate(moved)[0][0]
		}
		want := (lossAt(step) - lossAt(-step)) / (2 * step)
		vvtest.Near(t, "slope along "+spec.Name, floats.Dot(gradients[i], direction), want, 1e-5*(0.1+math.Abs(want)))
		if want == 0 {
			t.Errorf("the loss does not depend on %s", spec.Name)
		}
	}
}

// CheckBackendsAgree compares the loss and gradients on XLA and Go, or skips the test.
// XLA runs on the GPU if that is the backend under test.
func (o Objective) CheckBackendsAgree(t *testing.T) {
	t.Helper()
	xla, embedded := vvtest.Backend(t), vvtest.Go(t)
	if backend.Name(xla) != "xla:cuda" {
		xla = vvtest.XLA(t)
	}
	got, want := o.Compile(t, xla, dtypes.Float32)(o.Weights), o.Compile(t, embedded, dtypes.Float32)(o.Weights)
	for i := range want {
		tolerance := 1e-4 * (0.1 + floats.Norm(want[i], 2))
		vvtest.Near(t, fmt.Sprint("distance in output ", i), floats.Distance(got[i], want[i], 2), 0, tolerance)
	}
}
