package prior

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
)

// standard is one fixed Gamma for every row and dimension.
type standard struct{ Shape, Rate float64 }

// KL implements Prior.
func (p standard) KL(_ Model, q dist.Gamma) *Node {
	fixed := dist.Gamma{Shape: ConstAs(q.Shape, p.Shape), Rate: ConstAs(q.Rate, p.Rate)}
	return ReduceSum(q.KL(fixed), 0)
}
