package infer

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/variational"
)

// Gaussian gives way to variational.Gaussian.
type Gaussian = variational.Gaussian

// Bound gives way to variational.Bound.
func Bound(logWeights, logChoice *Node, items int) *Node {
	return variational.Bound(logWeights, logChoice, items)
}
