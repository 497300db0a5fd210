package prior

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
)

// VAP sets the prior equal to q, which removes the KL term.
type VAP struct{}

// KL implements Prior.
func (VAP) KL(_ Model, q dist.Gamma) *Node { return ZerosLike(ReduceSum(q.Shape, 0)) }
