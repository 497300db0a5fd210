package dist

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/gate"
)

// Gate gives way to gate.Gate.
type Gate = gate.Gate

// SquaredDistance gives way to gate.SquaredDistance.
func SquaredDistance(centres, x *Node) *Node { return gate.SquaredDistance(centres, x) }
