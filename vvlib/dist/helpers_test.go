package dist_test

import (
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/support/xslices"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/vv/vv/vvlib/internal/vvtest"
)

// evaluate runs f in the given type on inputs of shape [1, n]. It returns f's
// value and then the gradient of its sum in each input, all flattened.
func evaluate(t *testing.T, dtype dtypes.DType, f func(in []*Node) *Node, inputs ...[]float64) [][]float64 {
	t.Helper()
	build := func(in []*Node) []*Node {
		in = xslices.Map(in, func(x *Node) *Node { return Reshape(ConvertDType(x, dtype), 1, -1) })
		value := f(in)
		outputs := append([]*Node{value}, autodiff.Gradient(ReduceAllSum(value), in...)...)
		return xslices.Map(outputs, func(x *Node) *Node { return ConvertDType(x, dtypes.Float64) })
	}
	arguments := xslices.Map(inputs, func(x []float64) any { return x })
	results := vvtest.Must(CallOnceN(vvtest.Backend(t), build, arguments...))(t)
	return xslices.Map(results, tensors.MustCopyFlatData[float64])
}

func columns(rows []vvtest.Row, names ...string) [][]float64 {
	return xslices.Map(names, func(name string) []float64 {
		return xslices.Map(rows, func(r vvtest.Row) float64 { return r.Number(name) })
	})
}
