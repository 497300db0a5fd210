package infer

import (
	"cmp"
	"math"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/net"
)

// Hamiltonian moves a mean-field draw by leapfrog steps on the log density, with
// no accept test (Salimans, Kingma and Welling, 2015).
//
// Training differentiates the density twice, which GoMLX's fused operations, such
// as nn.Dense, Relu, Swish and Softplus, do not allow. Write it with plain ones.
type Hamiltonian struct {
	MeanField
	Steps  int   // 0 means 8.
	Hidden []int // Of the model of the last momentum; nil means two layers of 32.
}

// Draw implements Family.
func (f Hamiltonian) Draw(s Site) Draw {
	if s.LogJoint == nil {
		exceptions.Panicf("Hamiltonian inference needs the log joint density of its variable")
	}
	force := func(z *Node) *Node { return autodiff.Gradient(ReduceAllSum(s.LogJoint(z)), z)[0] }
	d, start := f.MeanField.Draw(s), s.Normal(s.Dims)
	// A step size for each coordinate is the same as one step size and a diagonal mass.
	size := Exp(s.Scope.Weight("log-step", net.Constant(math.Log(cmp.Or(f.Std, 0.3)/6)), s.Dims, 1))
	momentum, push := start, force(d.Z)
	for range cmp.Or(f.Steps, 8) {
		momentum = Add(momentum, Mul(MulScalar(size, 0.5), push))
		d.Z = Add(d.Z, Mul(size, momentum))
		push = force(d.Z)
		momentum = Add(momentum, Mul(MulScalar(size, 0.5), push))
	}
	// Leapfrog keeps volume, so the end has the density of the start.
	reverse := s.conditional("r", orUsual(f.Hidden), d.Z, s.Dims).LogProb(momentum)
	d.LogQ, d.Auxiliary = Add(d.LogQ, Sub(StandardLogProb(start), reverse)), Sub(reverse, StandardLogProb(momentum))
	return d
}

func orUsual(hidden []int) []int {
	if hidden == nil {
		return []int{32, 32}
	}
	return hidden
}
