package frame

import (
	"context"
	"runtime"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/parallel"
)

// Block is how many points one call of a compiled function takes.
const Block = 64

// Map is a compiled function from points [dims, n] to values [outputs, n], in float64.
// It is safe for concurrent use, and the garbage collector releases it.
type Map struct {
	outputs int
	exec    *Exec
}

// NewMap prepares a graph that gives that many outputs for each point. It is compiled when it is first used.
func NewMap(device compute.Backend, outputs int, build func(z *Node) *Node) (*Map, error) {
	exec, err := NewExec(device, build)
	if err != nil {
		return nil, err
	}
	f := &Map{outputs: outputs, exec: exec}
	runtime.AddCleanup(f, (*Exec).Finalize, exec)
	return f, nil
}

// Apply shares blocks of points among the cores. A single point has a graph of its own size.
func (f *Map) Apply(ctx context.Context, z *mat.Dense) (*mat.Dense, error) {
	defer runtime.KeepAlive(f)
	dims, n := z.Dims()
	width := Block
	if n == 1 {
		width = 1
	}
	values := mat.NewDense(f.outputs, n, nil)
	return values, parallel.Chunks(n, width, func(first, end int) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		block := mat.NewDense(dims, width, nil)
		block.Copy(Span(z, first, end))
		input := tensorOf(block)
		outputs, err := f.exec.Call(input)
		if err != nil {
			return err
		}
		defer bind.Release(append(outputs, input))
		Span(values, first, end).Copy(mat.NewDense(f.outputs, width, tensors.MustCopyFlatData[float64](outputs[0])))
		return nil
	})
}

// Rehearse builds a graph of z [dims, Block] and discards it. It returns what the building panicked with.
func Rehearse(device compute.Backend, dims int, build func(z *Node) *Node) error {
	return exceptions.TryCatch[error](func() {
		g := NewGraph(device, "rehearsal")
		defer g.Finalize()
		build(Parameter(g, "z", shapes.Make(dtypes.Float64, dims, Block)))
	})
}

// InFloat64 returns a graph that takes and gives float64. It runs build in float64 too,
// unless the constants in build insist on float32.
func InFloat64(device compute.Backend, dims int, build func(z *Node) *Node) (func(z *Node) *Node, error) {
	in := func(dtype dtypes.DType) func(z *Node) *Node {
		return func(z *Node) *Node { return ConvertDType(build(ConvertDType(z, dtype)), dtypes.Float64) }
	}
	err := Rehearse(device, dims, in(dtypes.Float64))
	if err != nil && Rehearse(device, dims, in(dtypes.Float32)) == nil {
		return in(dtypes.Float32), nil
	}
	return in(dtypes.Float64), err
}
