package infer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/frame"
	"github.com/vv/vv/vvlib/internal/op"
)

// Model is what a function uses to write a Bayesian model: it declares parameters by name, and adds the log
// densities of priors and data. A parameter that gets no prior has a flat one.
//
// Every node is in float64 and has the draws as its last axis. So a single parameter is [1, draws],
// a vector [n, draws], a matrix [rows, columns, draws], and a column of data [n, 1].
type Model struct {
	z          *Node // The unconstrained coordinates, [dims, draws].
	rehearsing bool  // While the parameters are only counted, z has one row, which stands for any.
	used       int   // Rows of z that parameters have taken.
	logJoint   *Node // [draws]
	declared   []quantity
	values     []*Node // Of each quantity, [size, draws].
}

// FitModel is Fit for a model with named parameters. define is called several times, to build graphs,
// and must do the same each time.
func FitModel(ctx context.Context, define func(m *Model), o Options) (*Posterior, error) {
	if define == nil {
		return nil, errors.New("a fit needs a model")
	}
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	run := func(z *Node, rehearsing bool) *Model {
		m := &Model{z: z, rehearsing: rehearsing, logJoint: ZerosLike(op.At(z, 0))}
		define(m)
		return m
	}
	var named quantities
	err = frame.Rehearse(device, 1, func(z *Node) *Node {
		m := run(z, true)
		named = quantities{dims: m.used, declared: m.declared}
		return m.logJoint
	})
	if err != nil {
		return nil, fmt.Errorf("building the model: %w", err)
	}
	if named.dims == 0 {
		return nil, errors.New("the model declares no parameter")
	}
	named.values, err = frame.NewMap(device, named.size(), func(z *Node) *Node {
		return Concatenate(run(z, false).values, 0)
	})
	if err != nil {
		return nil, err
	}
	return fit(ctx, Target{Dims: named.dims, LogJoint: func(z *Node) *Node { return run(z, false).logJoint }}, named, o)
}

func (m *Model) draws() int { return m.z.Shape().Dim(1) }

// take returns the next n coordinates, [n, draws].
func (m *Model) take(n int) *Node {
	m.used += n
	if m.rehearsing {
		return Parameter(m.z.Graph(), fmt.Sprint("up to ", m.used), shapes.Make(dtypes.Float64, n, m.draws()))
	}
	return Slice(m.z, AxisRange(m.used-n, m.used))
}

// record keeps a quantity for the draws, and returns it in its shape.
func (m *Model) record(name string, shape []int, value *Node) *Node {
	if name == "" || slices.ContainsFunc(m.declared, func(q quantity) bool { return q.name == name }) {
		exceptions.Panicf("each parameter needs a name of its own, and %q is empty or taken", name)
	}
	m.declared = append(m.declared, quantity{name: name, shape: slices.Clone(shape), endOfZ: m.used})
	m.values = append(m.values, Reshape(value, -1, m.draws()))
	if len(shape) == 0 {
		shape = []int{1}
	}
	return Reshape(value, slices.Concat(shape, []int{m.draws()})...)
}

// Derived names a function of the parameters, so that it comes back with the draws. It returns the value.
func (m *Model) Derived(name string, value *Node) *Node {
	if value.Rank() == 0 || value.Shape().Dim(-1) != m.draws() {
		exceptions.Panicf("%s must have the draws as its last axis, and has the shape %v", name, value.Shape().Dimensions)
	}
	shape := value.Shape().Dimensions[:value.Rank()-1]
	if value.Shape().Size() == m.draws() {
		shape = nil
	}
	m.record(name, shape, value)
	return value
}

// Add adds log densities to the model's, each summed over all but its last axis. Package dist has the usual ones.
func (m *Model) Add(logDensities ...*Node) {
	for _, term := range logDensities {
		if term.Rank() == 0 {
			term = Reshape(term, 1)
		}
		last := term.Shape().Dim(-1)
		if last != 1 && last != m.draws() {
			exceptions.Panicf("a log density must have the draws as its last axis, and one has the shape %v; "+
				"give data to the model through Data", term.Shape().Dimensions)
		}
		m.logJoint = Add(m.logJoint, ReduceSum(Reshape(term, -1, last), 0))
	}
}

// Data is a column [n, 1] of numbers or booleans, for arithmetic with parameters.
func (m *Model) Data(values any) *Node { return op.Column(m.z, op.Numbers("the data", values)) }

// Linear is Xβ, [n, draws], for the n rows of a design matrix and coefficients [p, draws].
func (m *Model) Linear(rows [][]float64, coefficients *Node) *Node {
	p := coefficients.Shape().Dim(0)
	flat := make([]float64, 0, len(rows)*p)
	for i, row := range rows {
		if len(row) != p {
			exceptions.Panicf("row %d of the design matrix has %d values, for %d coefficients", i, len(row), p)
		}
		flat = append(flat, op.Numbers(fmt.Sprintf("row %d of the design matrix", i), row)...)
	}
	return DotProduct(Reshape(m.Data(flat), len(rows), p), coefficients)
}

// Pick lists elements of a vector, counting from 0. With the group of each row, it gives each row its group's effect.
func (m *Model) Pick(vector *Node, indices ...int) *Node {
	n := vector.Shape().Dim(0)
	if len(indices) == 0 {
		exceptions.Panicf("Pick needs an index")
	}
	for place, index := range indices {
		if index < 0 || index >= n {
			exceptions.Panicf("the index at place %d is %d, and the vector has elements 0 to %d", place, index, n-1)
		}
	}
	return Gather(vector, InsertAxes(Const(m.z.Graph(), indices), -1))
}
