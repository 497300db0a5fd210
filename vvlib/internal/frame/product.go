package frame

import (
	"sync"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/bind"
)

// multiplier is a matrix product on the Go backend, compiled for each shape that it meets.
var multiplier = sync.OnceValues(func() (*Exec, error) {
	device, err := backend.For(backend.Work{Backend: "go"})
	if err != nil {
		return nil, err
	}
	exec, err := NewExec(device, func(a, b *Node) *Node { return DotProduct(a, b) })
	if err != nil {
		return nil, err
	}
	return exec.SetMaxCache(-1), nil
})

// product is a·b. The Go backend multiplies large matrices several times faster than gonum does.
func product(a, b mat.Matrix) *mat.Dense {
	height, inner := a.Dims()
	_, width := b.Dims()
	exec, err := multiplier()
	if err != nil || min(height, inner, width) < Block {
		var c mat.Dense
		c.Mul(a, b)
		return &c
	}
	left, right := tensorOf(a), tensorOf(b)
	c := exec.MustCall(left, right)[0]
	defer bind.Release([]*tensors.Tensor{left, right, c})
	return mat.NewDense(height, width, tensors.MustCopyFlatData[float64](c))
}

func tensorOf(m mat.Matrix) *tensors.Tensor {
	height, width := m.Dims()
	return tensors.FromFlatDataAndDimensions(mat.DenseCopyOf(m).RawMatrix().Data, height, width)
}
