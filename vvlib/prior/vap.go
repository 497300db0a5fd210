package prior

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
)

// vap sets the prior equal to q, which removes the KL term.
type vap struct{}

// KL implements Prior.
func (vap) KL(_ Model, q dist.Gamma) *Node { return ZerosLike(ReduceSum(q.Shape, 0)) }
