// Package gate makes a variance grow away from the data, as Detlefsen, Jørgensen and Hauberg (2019) do.
package gate

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
)

// logitAtCentre is log 0.001, which is how far the gate is open at a centre.
const logitAtCentre = -6.90775

// Gate opens from 0.001 at a centre to 1 far from all of them.
type Gate struct {
	Centres *Node // [k, inputs]
	Width   *Node // [1, 1], in squared distance
	Far     *Node // [D, 1]: the variance far from the centres
}

// Blend moves variances [draws, D, rows] toward Far, as far as x [inputs, rows] opens the gate.
func (g Gate) Blend(x, variances *Node) *Node {
	distance := Div(SquaredDistance(g.Centres, x), g.Width) // [1, rows]
	open := Sigmoid(AddScalar(distance, logitAtCentre))
	near := Mul(variances, InsertAxes(OneMinus(open), 0))
	far := InsertAxes(Mul(open, g.Far), 0)
	return Add(near, far)
}

// SquaredDistance is that from each row of x [inputs, rows] to the nearest of centres [k, inputs]: [1, rows].
// It expands |c − x|² as |c|² − 2c·x + |x|².
func SquaredDistance(centres, x *Node) *Node {
	centreSquares := ReduceAndKeep(Square(centres), ReduceSum, 1) // [k, 1]
	products := op.MatProduct(centres, MulScalar(x, 2))           // [k, rows]
	nearest := ReduceAndKeep(Sub(centreSquares, products), ReduceMin, 0)
	rowSquares := ReduceAndKeep(Square(x), ReduceSum, 0) // [1, rows]
	return MaxScalar(Add(nearest, rowSquares), 0)
}
