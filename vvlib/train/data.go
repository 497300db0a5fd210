package train

import (
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/net"
)

// Data is a table of rows.
type Data struct {
	Values  net.Array // [rows, columns]
	Weights []float32 // One for each row; nil weighs them equally.

	copies *copies
}

// copies are those of a table that the backends hold.
type copies struct {
	sync.Mutex
	byDevice map[compute.Backend]*tensors.Tensor
}

// Shared returns the same rows, on the promise that their values will not change. A backend then
// holds one copy for all the jobs that train on them, until the garbage collector releases it.
func (d Data) Shared() Data {
	d.copies = &copies{byDevice: map[compute.Backend]*tensors.Tensor{}}
	runtime.AddCleanup(d.copies, func(all map[compute.Backend]*tensors.Tensor) {
		bind.Release(slices.Collect(maps.Values(all)))
	}, d.copies.byDevice)
	return d
}

// Len is the number of rows.
func (d Data) Len() int {
	if d.Values.Dims == nil {
		return 0
	}
	return d.Values.Dims[0]
}

// Weight is the weight of row i.
func (d Data) Weight(i int) float32 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[i]
}

// on lends the values on a backend, until done is called.
func (d Data) on(device compute.Backend) (values *tensors.Tensor, done func()) {
	if d.copies == nil {
		values = bind.Tensor(device, d.Values.Values, d.Values.Dims...)
		return values, values.MustFinalizeAll
	}
	d.copies.Lock()
	defer d.copies.Unlock()
	if d.copies.byDevice[device] == nil {
		d.copies.byDevice[device] = bind.Tensor(device, d.Values.Values, d.Values.Dims...)
	}
	return d.copies.byDevice[device], func() { runtime.KeepAlive(d.copies) }
}

// inBlocks lays the rows out as [blocks, columns, size], with each one's share of the total
// weight as [blocks, size]. The last block is filled up with rows of no share.
func (d Data) inBlocks(size int) (values, shares net.Array) {
	blocks, columns := (d.Len()+size-1)/size, d.Values.Dims[1]
	values, shares = net.NewArray(blocks, columns, size), net.NewArray(blocks, size)
	total := 0.0
	for i := range d.Len() {
		total += float64(d.Weight(i))
	}
	for i := range d.Len() {
		shares.Values[i] = float32(float64(d.Weight(i)) / total)
	}
	for i := range blocks * size {
		row, block, place := i%d.Len(), i/size, i%size
		for column, value := range d.Values.Values[row*columns : (row+1)*columns] {
			values.Values[(block*columns+column)*size+place] = value
		}
	}
	return values, shares
}
