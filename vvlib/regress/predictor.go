package regress

import (
	"fmt"
	"math"
	"runtime"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
)

// predictRows is the one batch size that prediction compiles for. A row meets
// the same arithmetic in any place of it, and so predicts the same in any company.
const predictRows = 64

// Predictor evaluates trained weights. It is safe for concurrent use, and the
// garbage collector releases it.
type Predictor struct {
	shape   Shape
	weights []any // Tensors, in the order that exec takes them.
	exec    *Exec
	value   func([]float64) predictive.Distribution
}

// NewPredictor checks that the weights fit the method. Weights that only training
// uses, such as the prior's, may be absent.
func NewPredictor(backend compute.Backend, settings Settings, shape Shape, weights net.Weights) (*Predictor, error) {
	settings.Prior = nil
	l, err := newLearner(settings, shape)
	if err != nil {
		return nil, err
	}
	p := &Predictor{shape: shape}
	specs, err := net.Declare(backend, func(g *Graph, s net.Scope) {
		p.value = l.predict(s, Parameter(g, "x", shapes.Make(dtypes.Float32, shape.Inputs, predictRows))).value
	})
	if err != nil {
		return nil, fmt.Errorf("building the model: %w", err)
	}
	for _, spec := range specs {
		array, err := weights.For(spec)
		if err != nil {
			return nil, err
		}
		p.weights = append(p.weights, array.Tensor())
	}
	p.exec, err = NewExec(backend, func(inputs []*Node) *Node {
		return l.predict(net.Bind(specs, inputs[1:]), inputs[0]).parameters()
	})
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(p, (*Exec).Finalize, p.exec) // GoMLX does not free compiled graphs by itself.
	return p, nil
}

// Predict returns the distribution of each target, for each row of x.
func (p *Predictor) Predict(x *mat.Dense) ([][]predictive.Distribution, error) {
	rows, inputs := x.Dims()
	if inputs != p.shape.Inputs {
		return nil, fmt.Errorf("the model takes %d inputs, not %d", p.shape.Inputs, inputs)
	}
	predictions := make([][]predictive.Distribution, 0, rows)
	batch := net.NewArray(inputs, predictRows)
	for first := 0; first < rows; first += predictRows {
		n := min(predictRows, rows-first)
		for j := range n {
			for i, v := range x.RawRowView(first + j) {
				batch.Values[i*predictRows+j] = float32(v)
			}
		}
		parameters, err := p.evaluate(batch)
		if err != nil {
			return nil, err
		}
		for j := range n {
			row, ok := p.row(parameters, j)
			if !ok {
				return nil, &OutOfRangeError{Row: first + j}
			}
			predictions = append(predictions, row)
		}
	}
	return predictions, nil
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

// row reads place j of parameters [n, targets, predictRows].
func (p *Predictor) row(parameters []float32, j int) (row []predictive.Distribution, finite bool) {
	row = make([]predictive.Distribution, p.shape.Targets)
	own := make([]float64, len(parameters)/(len(row)*predictRows))
	for target := range row {
		for k := range own {
			own[k] = float64(parameters[(k*len(row)+target)*predictRows+j])
			if math.IsNaN(own[k]) || math.IsInf(own[k], 0) {
				return nil, false
			}
		}
		row[target] = p.value(own)
	}
	return row, true
}
