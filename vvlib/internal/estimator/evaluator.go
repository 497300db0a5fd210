package estimator

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
)

// Prediction compiles for two sizes of block, both whole tiles of the Go backend's vector kernels.
// A row meets the same arithmetic in any place of either, and so predicts the same in any company.
// XLA and the plain kernels add in another order for few rows, and get only the larger size.
const fewRows, blockRows = 16, 64

// Evaluator runs trained networks on any number of rows. It is safe for
// concurrent use, and the garbage collector releases it.
type Evaluator struct {
	shape Shape
	graph *batched.Graph
}

// NewEvaluator compiles parameters, which maps x [inputs, rows] to the parameters
// of the predictions, [n, targets, rows]. It checks that the weights fit.
func NewEvaluator(
	device compute.Backend, shape Shape, weights net.Weights, parameters func(s net.Scope, x *graph.Node) *graph.Node,
) (*Evaluator, error) {
	build := func(s net.Scope, x *graph.Node, _ net.Noise) []*graph.Node { return []*graph.Node{parameters(s, x)} }
	compiled, err := batched.Compile(device, weights, shape.Inputs, blockRows, build)
	if err != nil {
		return nil, err
	}
	if backend.Name(device) == "go-simd" && runtime.GOARCH == "amd64" {
		compiled.SmallBlock = fewRows
	}
	return &Evaluator{shape, compiled}, nil
}

// Each visits the n parameters of each row and target in order. It reuses their
// slice. It stops at the first row with one that is not finite, with an OutOfRangeError.
func (e *Evaluator) Each(x *mat.Dense, visit func(row, target int, parameters []float64)) error {
	rows, inputs := x.Dims()
	if inputs != e.shape.Inputs {
		return fmt.Errorf("the model takes %d inputs, not %d", e.shape.Inputs, inputs)
	}
	items := make([]float32, 0, rows*inputs)
	for row := range rows {
		items = appendFloat32(items, x.RawRowView(row))
	}

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	var parameters []float64
	err := e.graph.Each(ctx, items, nil, func(row int, outputs [][]float32, _ *rand.Rand) {
		output := outputs[0] // [n, targets]
		for target := range e.shape.Targets {
			parameters = parameters[:0]
			for i := target; i < len(output); i += e.shape.Targets {
				value := float64(output[i])
				if math.IsNaN(value) || math.IsInf(value, 0) {
					stop(&OutOfRangeError{Row: row})
				}
				parameters = append(parameters, value)
			}
			if ctx.Err() == nil {
				visit(row, target, parameters)
			}
		}
	})
	if err != nil {
		return err
	}
	return context.Cause(ctx)
}

// Distributions is Each with the parameters turned into distributions, by row and target.
func (e *Evaluator) Distributions(
	x *mat.Dense, value func(target int, parameters []float64) predictive.Distribution,
) ([][]predictive.Distribution, error) {
	rows, _ := x.Dims()
	predictions := make([][]predictive.Distribution, rows)
	err := e.Each(x, func(row, target int, parameters []float64) {
		predictions[row] = append(predictions[row], value(target, parameters))
	})
	if err != nil {
		return nil, err
	}
	return predictions, nil
}

// OutOfRangeError reports inputs so extreme that the networks overflow.
type OutOfRangeError struct{ Row int }

func (e *OutOfRangeError) Error() string {
	return "the inputs are too far from the training data to give a finite prediction"
}
