package schedule

import (
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// DataOf takes rows of that many columns, one after another. It keeps the slice.
func DataOf(values []float32, columns int) train.Data {
	return train.Data{Values: net.Array{Dims: []int{len(values) / columns, columns}, Values: values}}
}
