package prior

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
)

// Standard is one fixed Gamma for every row and dimension.
type Standard struct{ Shape, Rate float64 }

// KL implements Prior.
func (p Standard) KL(_ Model, q dist.Gamma) *Node {
	fixed := dist.Gamma{Shape: ConstAs(q.Shape, p.Shape), Rate: ConstAs(q.Rate, p.Rate)}
	return ReduceSum(q.KL(fixed), 0)
}
