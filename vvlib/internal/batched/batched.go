// Package batched runs a trained graph on any number of items.
package batched

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"weak"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/net"
)

// Func maps x [width, block] to outputs that are each [n, block].
type Func func(s net.Scope, x *graph.Node, from net.Noise) []*graph.Node

// Graph runs a graph of trained weights on any number of items, a block at a
// time. Each item has noise of its own, so it comes out the same in any company.
type Graph struct {
	// SmallBlock is a second size of block, for calls with no more items than that.
	// It is for graphs without noise. The default, 0, has one size only.
	SmallBlock int

	width, block int
	noise        []bind.Spec
	weights      []*tensors.Tensor
	build        Func
	exec         *graph.Exec
}

// Declare lists the draws and the weights that a graph asks for.
func Declare(device compute.Backend, width, block int, build Func) (noise, weights []bind.Spec, err error) {
	specs, err := bind.Declare(device, func(g *graph.Graph, s net.Scope) {
		build(s, graph.Parameter(g, "x", shapes.Make(dtypes.Float32, width, block)), s.Noise())
	})
	for _, spec := range specs {
		if spec.IsNoise() {
			noise = append(noise, spec)
		} else {
			weights = append(weights, spec)
		}
	}
	return noise, weights, err
}

// Compile prepares a graph for items of width values, block at a time. The
// garbage collector releases it.
func Compile(device compute.Backend, weights net.Weights, width, block int, build Func) (*Graph, error) {
	noise, specs, err := Declare(device, width, block, build)
	if err != nil {
		return nil, err
	}
	c := &Graph{width: width, block: block, noise: noise}
	c.weights, err = bind.OnDevice(device, specs, weights)
	if err != nil {
		return nil, err
	}
	// build may lead back to c, through the model that owns both. The cleanup holds exec, so if exec
	// held build, c would never be released. It is alive whenever a graph is built, since that is in a call.
	c.build = build
	owner := weak.Make(c)
	c.exec, err = graph.NewExec(device, func(inputs []*graph.Node) []*graph.Node {
		s := bind.Scope(slices.Concat(noise, specs), inputs[1:])
		return owner.Value().build(s, inputs[0], s.Noise())
	})
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(c, (*graph.Exec).Finalize, c.exec) // GoMLX does not free compiled graphs by itself.
	runtime.AddCleanup(c, bind.Release, c.weights)
	return c, nil
}

// Each visits the items in order, with their outputs, which it reuses, and with
// the stream that their noise came from. stream may be nil for a graph without noise.
func (c *Graph) Each(
	ctx context.Context, items []float32,
	stream func(i int) *rand.Rand, visit func(i int, outputs [][]float32, rng *rand.Rand),
) error {
	count, block := len(items)/c.width, c.block
	if count <= c.SmallBlock {
		block = c.SmallBlock
	}
	x := net.NewArray(c.width, block)
	var noise, draws []net.Array // For a block, and for one item.
	for _, spec := range c.noise {
		noise = append(noise, net.NewArray(spec.Dims...))
		draws = append(draws, net.NewArray(spec.Size()/c.block))
	}
	streams := make([]*rand.Rand, block)

	for first := 0; first < count; first += block {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		filled := min(block, count-first)
		for place := range filled {
			item := first + place
			setColumn(x.Values, place, block, items[item*c.width:(item+1)*c.width])
			if stream != nil {
				streams[place] = stream(item)
			}
			for k, spec := range c.noise {
				spec.Init(streams[place], nil, draws[k])
				setColumn(noise[k].Values, place, block, draws[k].Values)
			}
		}
		outputs, err := c.call(append([]net.Array{x}, noise...))
		if err != nil {
			return err
		}
		own := make([][]float32, len(outputs))
		for place := range filled {
			for k, output := range outputs {
				own[k] = appendColumn(own[k][:0], output, place, block)
			}
			visit(first+place, own, streams[place])
		}
	}
	return nil
}

// setColumn sets one column of a row-major matrix.
func setColumn(matrix []float32, column, columns int, values []float32) {
	for row, value := range values {
		matrix[row*columns+column] = value
	}
}

// appendColumn appends one column of a row-major matrix.
func appendColumn(to, matrix []float32, column, columns int) []float32 {
	for i := column; i < len(matrix); i += columns {
		to = append(to, matrix[i])
	}
	return to
}

func (c *Graph) call(inputs []net.Array) (outputs [][]float32, err error) {
	defer runtime.KeepAlive(c)
	var given []*tensors.Tensor
	var arguments []any
	for _, input := range inputs {
		given = append(given, input.Tensor())
	}
	defer bind.Release(given)
	for _, t := range slices.Concat(given, c.weights) {
		arguments = append(arguments, t)
	}
	results, err := c.exec.Call(arguments...)
	defer bind.Release(results)
	outputs = make([][]float32, len(results))
	for i := 0; err == nil && i < len(results); i++ {
		outputs[i], err = tensors.CopyFlatData[float32](results[i])
	}
	return outputs, err
}
