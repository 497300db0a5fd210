package regress

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// LaterMethods answer the paper's question after it. They have the networks of "normal".
func LaterMethods() []Method {
	return []Method{
		{Name: "beta-nll", Label: "β-NLL", new: func(d design) learner { return betaNLL{normal{d}} }},
		{Name: "faithful", Label: "Faithful", new: func(d design) learner { return faithful{normal{d}} }},
	}
}

// betaNLL weighs each row's loss by its predicted variance to the power β = ½
// (Seitzer, Tavakoli, Antic and Martius, 2022), so that hard rows are not given up.
type betaNLL struct{ normal }

func (b betaNLL) phases() []phase {
	return b.epochs(b, func(s net.Scope, x, y *Node, _ *train.Batch) *Node {
		n := b.distribution(s, x)
		logProb := n.LogProb(y)                    // [targets, rows]
		weight := StopGradient(Rsqrt(n.Precision)) // The variance to the power β.
		return Neg(ReduceSum(Mul(logProb, weight), 0))
	})
}

// faithful fits the mean by least squares, just as if there were no variance, and
// the variance around that mean (Stirn, Wessels, Schertzer, Pereira, Sanjana and Knowles, 2023).
type faithful struct{ normal }

func (f faithful) phases() []phase {
	return f.epochs(f, func(s net.Scope, x, y *Node, _ *train.Batch) *Node {
		n := f.distribution(s, x)
		around := dist.Normal{Mean: StopGradient(n.Mean), Precision: n.Precision}
		squaredError := MulScalar(Square(Sub(y, n.Mean)), 0.5) // [targets, rows]
		return ReduceSum(Sub(squaredError, around.LogProb(y)), 0)
	})
}
