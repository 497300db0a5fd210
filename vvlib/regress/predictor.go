package regress

import (
	"sync"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
)

// Predictor evaluates trained weights. It is safe for concurrent use, and the
// garbage collector releases it.
type Predictor struct {
	*estimator.Evaluator
	value func(target int, parameters []float64) predictive.Distribution
}

// NewPredictor checks that the weights fit the method. Weights that only training
// uses, such as the prior's, may be absent.
func NewPredictor(
	device compute.Backend, settings Settings, shape estimator.Shape, weights net.Weights,
) (*Predictor, error) {
	settings.Prior = nil
	l, err := newLearner(settings, shape)
	if err != nil {
		return nil, err
	}
	var p Predictor
	var once sync.Once // Goroutines that predict may each build the graph.
	p.Evaluator, err = estimator.NewEvaluator(device, shape, weights, func(s net.Scope, x *Node) *Node {
		f := l.predict(s, x)
		once.Do(func() {
			p.value = func(_ int, parameters []float64) predictive.Distribution { return f.value(parameters) }
		})
		return f.parameters()
	})
	if err != nil {
		return nil, err
	}
	return &p, nil
}

// Predict returns the distribution of each target, for each row of x.
func (p *Predictor) Predict(x *mat.Dense) ([][]predictive.Distribution, error) {
	return p.Distributions(x, p.value)
}
