package frame

import (
	"context"
	"fmt"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"
)

// Density is a compiled log density.
type Density struct {
	Dims int
	// Graph maps z [dims, points] to [points], both in float64.
	Graph func(z *Node) *Node

	device       compute.Backend
	value        *Map // [1, points]
	withGradient *Map // The gradient above the value, [dims+1, points].
}

// Compile prepares a log density that maps z [dims, points] to [points].
func Compile(device compute.Backend, dims int, logDensity func(z *Node) *Node) (*Density, error) {
	graph, err := InFloat64(device, dims, logDensity)
	if err != nil {
		return nil, err
	}
	value, err := NewMap(device, 1, graph)
	if err != nil {
		return nil, err
	}
	withGradient, err := NewMap(device, dims+1, func(z *Node) *Node {
		values := graph(z)
		gradients := autodiff.Gradient(ReduceAllSum(values), z)[0]
		return Concatenate([]*Node{gradients, InsertAxes(values, 0)}, 0)
	})
	return &Density{Dims: dims, Graph: graph, device: device, value: value, withGradient: withGradient}, err
}

// At gives the log density at each column of z.
func (d *Density) At(ctx context.Context, z *mat.Dense) ([]float64, error) {
	values, err := d.value.Apply(ctx, z)
	return values.RawRowView(0), err
}

// WithGradient is At, with the gradients as columns.
func (d *Density) WithGradient(ctx context.Context, z *mat.Dense) ([]float64, *mat.Dense, error) {
	both, err := d.withGradient.Apply(ctx, z)
	return both.RawRowView(d.Dims), rows(both, 0, d.Dims), err
}

// Finite is At, with an error that names a point where the density is not a finite number.
func (d *Density) Finite(ctx context.Context, z *mat.Dense) ([]float64, error) {
	values, err := d.At(ctx, z)
	if err != nil {
		return nil, err
	}
	for j, value := range values {
		if !isFinite(value) {
			return nil, notFinite("the log density", value, mat.Col(nil, j, z))
		}
	}
	return values, nil
}

func notFinite(what string, value float64, z []float64) error {
	const shown = 8
	return fmt.Errorf("%s is %g at z = %.3g; it must be finite everywhere, "+
		"so declare a bounded parameter as such, or transform it to the whole line", what, value, z[:min(len(z), shown)])
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
