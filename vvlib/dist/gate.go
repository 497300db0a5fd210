package dist

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// Gate is how Detlefsen, Jørgensen and Hauberg (2019) make a variance grow away
// from the data. It opens from 0.001 at a centre to 1 far from all of them.
type Gate struct {
	Centres *Node // [k, inputs]
	Width   *Node // [1, 1], in squared distance
	Far     *Node // [D, 1]: the variance far from the centres
}

// Blend moves variances [draws, D, rows] toward Far, as far as x [inputs, rows] opens the gate.
func (g Gate) Blend(x, variances *Node) *Node {
	open := Sigmoid(AddScalar(Div(SquaredDistance(g.Centres, x), g.Width), -6.90775)) // [1, rows]
	return Add(Mul(variances, InsertAxes(OneMinus(open), 0)), InsertAxes(Mul(open, g.Far), 0))
}

// SquaredDistance is that from each row of x [inputs, rows] to the nearest of centres [k, inputs]: [1, rows].
func SquaredDistance(centres, x *Node) *Node {
	toEach := Sub(ReduceAndKeep(Square(centres), ReduceSum, 1), op.MatProduct(centres, MulScalar(x, 2)))
	return MaxScalar(Add(ReduceAndKeep(toEach, ReduceMin, 0), ReduceAndKeep(Square(x), ReduceSum, 0)), 0)
}
