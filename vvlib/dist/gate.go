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
	toEach := Sub(ReduceAndKeep(Square(g.Centres), ReduceSum, 1), op.MatProduct(g.Centres, MulScalar(x, 2)))
	squared := Add(ReduceAndKeep(toEach, ReduceMin, 0), ReduceAndKeep(Square(x), ReduceSum, 0))
	open := Sigmoid(AddScalar(Div(MaxScalar(squared, 0), g.Width), -6.90775)) // [1, rows]
	return Add(Mul(variances, InsertAxes(OneMinus(open), 0)), InsertAxes(Mul(open, g.Far), 0))
}
