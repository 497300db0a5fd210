package regress

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
)

// These names have moved to package estimator.
type (
	Shape           = estimator.Shape
	Scale           = encode.Scale
	OutOfRangeError = estimator.OutOfRangeError
)

// These names have moved to package estimator.
var (
	ScaleOf, RobustScaleOf = encode.ScaleOf, encode.RobustScaleOf
	ScalesOf               = encode.ScalesOf
	Standardize            = encode.Standardize
	Restore                = encode.Restore
)

// NewPredictorOf gives way to estimator.NewEvaluator.
func NewPredictorOf(device compute.Backend, shape Shape, weights net.Weights,
	parameters func(net.Scope, *graph.Node) *graph.Node, value func(int, []float64) predictive.Distribution,
) (*Predictor, error) {
	e, err := estimator.NewEvaluator(device, shape, weights, parameters)
	return &Predictor{e, value}, err
}
