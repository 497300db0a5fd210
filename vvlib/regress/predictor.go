package regress

import (
	"fmt"
	"math"
	"runtime"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
)

// Prediction compiles for two batch sizes, both whole tiles of the Go backend's
// kernels. A row meets the same arithmetic in any place of either, and so predicts
// the same in any company. XLA and the plain kernels add in another order for few rows, and get one size.
const fewRows, predictRows = 16, 64

// Predictor evaluates trained weights. It is safe for concurrent use, and the
// garbage collector releases it.
type Predictor struct {
	shape   Shape
	weights []any // Tensors, in the order that exec takes them.
	exec    *Exec
	value   ValueFunc
	tiled   bool
}

// ValueFunc turns the parameters of one row and target into a distribution.
type ValueFunc func(target int, parameters []float64) predictive.Distribution

// NewPredictor checks that the weights fit the method. Weights that only training
// uses, such as the prior's, may be absent.
func NewPredictor(device compute.Backend, settings Settings, shape Shape, weights net.Weights) (*Predictor, error) {
	settings.Prior = nil
	l, err := newLearner(settings, shape)
	if err != nil {
		return nil, err
	}
	var value func([]float64) predictive.Distribution
	var once sync.Once
	return NewPredictorOf(device, shape, weights, func(s net.Scope, x *Node) *Node {
		f := l.predict(s, x)
		once.Do(func() { value = f.value })
		return f.parameters()
	}, func(_ int, parameters []float64) predictive.Distribution { return value(parameters) })
}

// NewPredictorOf is NewPredictor for any graph from x [inputs, rows] to parameters [n, targets, rows].
func NewPredictorOf(device compute.Backend, shape Shape, weights net.Weights, parameters func(s net.Scope, x *Node) *Node, value ValueFunc) (*Predictor, error) {
	p := &Predictor{shape: shape, value: value, tiled: backend.Name(device) == "go-simd" && runtime.GOARCH == "amd64"}
	specs, err := net.Declare(device, func(g *Graph, s net.Scope) {
		parameters(s, Parameter(g, "x", shapes.Make(dtypes.Float32, shape.Inputs, predictRows)))
	})
	if err != nil {
		return nil, fmt.Errorf("building the model: %w", err)
	}
	onDevice, err := weights.OnDevice(device, specs)
	if err != nil {
		return nil, err
	}
	for _, t := range onDevice {
		p.weights = append(p.weights, t)
	}
	p.exec, err = NewExec(device, func(inputs []*Node) *Node { return parameters(net.Bind(specs, inputs[1:]), inputs[0]) })
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(p, (*Exec).Finalize, p.exec) // GoMLX does not free compiled graphs by itself.
	return p, nil
}

// Predict returns the distribution of each target, for each row of x.
func (p *Predictor) Predict(x *mat.Dense) ([][]predictive.Distribution, error) {
	rows, _ := x.Dims()
	predictions := make([][]predictive.Distribution, rows)
	err := p.Each(x, func(row, target int, parameters []float64) {
		predictions[row] = append(predictions[row], p.value(target, parameters))
	})
	if err != nil {
		return nil, err
	}
	return predictions, nil
}

// Each visits the parameters of each row and target in order. It reuses their slice.
func (p *Predictor) Each(x *mat.Dense, visit func(row, target int, parameters []float64)) error {
	rows, inputs := x.Dims()
	if inputs != p.shape.Inputs {
		return fmt.Errorf("the model takes %d inputs, not %d", p.shape.Inputs, inputs)
	}
	size := predictRows
	if rows <= fewRows && p.tiled {
		size = fewRows
	}
	batch, targets := net.NewArray(inputs, size), p.shape.Targets
	for first := 0; first < rows; first += size {
		n := min(size, rows-first)
		for j := range n {
			for i, v := range x.RawRowView(first + j) {
				batch.Values[i*size+j] = float32(v)
			}
		}
		parameters, err := p.evaluate(batch)
		if err != nil {
			return err
		}
		own := make([]float64, len(parameters)/(targets*size))
		for place := range n * targets {
			j, target := place/targets, place%targets
			for k := range own {
				if own[k] = float64(parameters[(k*targets+target)*size+j]); math.IsNaN(own[k]) || math.IsInf(own[k], 0) {
					return &OutOfRangeError{Row: first + j}
				}
			}
			visit(first+j, target, own)
		}
	}
	return nil
}

// OutOfRangeError reports inputs so extreme that the networks overflow.
type OutOfRangeError struct{ Row int }

func (e *OutOfRangeError) Error() string {
	return "the inputs are too far from the training data to give a finite prediction"
}

func (p *Predictor) evaluate(batch net.Array) ([]float32, error) {
	defer runtime.KeepAlive(p)
	input := batch.Tensor()
	defer input.MustFinalizeAll()
	output, err := p.exec.Call1(append([]any{input}, p.weights...)...)
	if err != nil {
		return nil, err
	}
	defer output.MustFinalizeAll()
	return tensors.CopyFlatData[float32](output)
}
