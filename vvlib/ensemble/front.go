package ensemble

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/gate"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// design is an ensemble at a given size.
type design struct {
	Settings
	estimator.Shape
}

// front is what all members share of a batch. Its weights come from survey, and are never trained.
type front struct {
	features *Node // [n, rows]
	plane    *Node // [targets, rows]: the networks add to this,
	unit     *Node // [targets, 1]: in this unit.
	step     *Node // [targets, 1]: the gap between a target's values, if they repeat.
}

func surveyed(s net.Scope, name string, dims ...int) *Node {
	return s.Fixed(surveyScope+name, net.Constant(0), dims...)
}

func (d design) front(s net.Scope, x *Node) front {
	rows := x.Shape().Dim(1)
	parts := []*Node{softClip(x)}
	if d.Numbers > 0 {
		numbers := Slice(x, AxisRange(0, d.Numbers))
		if d.Whiten {
			parts = append(parts, softClip(op.MatProduct(surveyed(s, "whitening", d.Numbers, d.Numbers), numbers)))
		}
		if d.Bins > 0 { // Each bin's code rises from −½ to ½ across it (Gorishniy, Rubachev and Babenko, 2022).
			across := Mul(Sub(InsertAxes(numbers, 0), surveyed(s, "middles", d.Bins, d.Numbers, 1)), surveyed(s, "slopes", d.Bins, d.Numbers, 1))
			parts = append(parts, Reshape(MulScalar(ClipScalar(across, -0.5, 0.5), d.CodeScale), -1, rows))
		}
	}
	return front{
		features: Concatenate(parts, 0), plane: op.Affine(surveyed(s, "plane", d.Targets, d.Inputs+1), x),
		unit: surveyed(s, "unit", d.Targets, 1), step: surveyed(s, "step", d.Targets, 1),
	}
}

// softClip is z/√(1 + (z/4)²), which keeps a wild input from ruling the network.
func softClip(z *Node) *Node { return Mul(z, Rsqrt(OnePlus(Square(MulScalar(z, 0.25))))) }

// remoteness is a variance, [1, rows], that is 0 among the training rows. Beyond
// them it supposes that a target may move by one std for each std of the inputs.
// Members alone agree too well in gaps, where they all draw a straight line.
func (d design) remoteness(s net.Scope, x *Node) *Node {
	distance := Sqrt(gate.SquaredDistance(surveyed(s, "centres", d.Centres, d.Inputs), x))
	return DivScalar(Square(MaxScalar(Sub(distance, surveyed(s, "reach", 1, 1)), 0)), max(1, d.Numbers))
}
