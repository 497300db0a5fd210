// Package batched runs a trained graph that draws noise.
package batched

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/vv/vv/vvlib/net"
)

// Func maps x [width, block] to outputs that are each [n, block].
type Func func(s net.Scope, x *graph.Node, from net.Noise) []*graph.Node

// Graph runs a graph of trained weights on any number of items, a block at a
// time. Each item has noise of its own, so it comes out the same in any company.
type Graph struct {
	width, block int
	noise        []net.Spec
	weights      []*tensors.Tensor
	exec         *graph.Exec
}

// Declare lists the draws and the weights that a graph asks for.
func Declare(device compute.Backend, width, block int, build Func) (noise, weights []net.Spec, err error) {
	specs, err := net.Declare(device, func(g *graph.Graph, s net.Scope) {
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
	if c.weights, err = weights.OnDevice(device, specs); err != nil {
		return nil, err
	}
	c.exec, err = graph.NewExec(device, func(inputs []*graph.Node) []*graph.Node {
		s := net.Bind(slices.Concat(noise, specs), inputs[1:])
		return build(s, inputs[0], s.Noise())
	})
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(c, (*graph.Exec).Finalize, c.exec) // GoMLX does not free compiled graphs by itself.
	runtime.AddCleanup(c, release, c.weights)
	return c, nil
}

func release(all []*tensors.Tensor) {
	for _, t := range all {
		t.MustFinalizeAll()
	}
}

// Each visits the items in order, with their outputs, which it reuses, and with
// the stream that their noise came from. stream may be nil for a graph without noise.
func (c *Graph) Each(ctx context.Context, items []float32, stream func(i int) *rand.Rand, visit func(i int, outputs [][]float32, rng *rand.Rand)) error {
	inputs, columns := []net.Array{net.NewArray(c.width, c.block)}, []net.Array{{}}
	for _, spec := range c.noise {
		inputs, columns = append(inputs, net.NewArray(spec.Dims...)), append(columns, net.NewArray(spec.Size()/c.block))
	}
	streams := make([]*rand.Rand, c.block)
	for first, all := 0, len(items)/c.width; first < all; first += c.block {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		n := min(c.block, all-first)
		for j := range n {
			columns[0].Values = items[(first+j)*c.width:][:c.width]
			if stream != nil {
				streams[j] = stream(first + j)
			}
			for k, spec := range c.noise {
				spec.Init(streams[j], nil, columns[k+1])
			}
			for k, column := range columns {
				for i, v := range column.Values {
					inputs[k].Values[i*c.block+j] = v
				}
			}
		}
		outputs, err := c.call(inputs)
		if err != nil {
			return err
		}
		own := make([][]float32, len(outputs))
		for j := range n {
			for k, output := range outputs {
				own[k] = own[k][:0]
				for i := j; i < len(output); i += c.block {
					own[k] = append(own[k], output[i])
				}
			}
			visit(first+j, own, streams[j])
		}
	}
	return nil
}

func (c *Graph) call(inputs []net.Array) (outputs [][]float32, err error) {
	defer runtime.KeepAlive(c)
	var given []*tensors.Tensor
	var arguments []any
	for _, input := range inputs {
		given = append(given, input.Tensor())
	}
	defer release(given)
	for _, t := range slices.Concat(given, c.weights) {
		arguments = append(arguments, t)
	}
	results, err := c.exec.Call(arguments...)
	defer release(results)
	outputs = make([][]float32, len(results))
	for i := 0; err == nil && i < len(results); i++ {
		outputs[i], err = tensors.CopyFlatData[float32](results[i])
	}
	return outputs, err
}
