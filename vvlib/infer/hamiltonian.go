package infer

import (
	"cmp"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
)

// stepsPerStd sets the first leapfrog steps to a sixth of the first draw's standard deviation.
const stepsPerStd = 6

// Hamiltonian moves a mean-field draw by leapfrog steps on the log density, with
// no accept test (Salimans, Kingma and Welling, 2015).
//
// Training differentiates the density twice, which GoMLX's fused operations, such
// as nn.Dense, Relu, Swish and Softplus, do not allow. Write it with plain ones.
type Hamiltonian struct {
	MeanField
	Steps  int   // The number of leapfrog steps; 0 means 8.
	Hidden []int // The layers of r, the model of the last momentum; nil means two of 32.
}

// Draw implements Family.
func (f Hamiltonian) Draw(s Site) Draw {
	if s.LogJoint == nil {
		exceptions.Panicf("Hamiltonian inference needs the log joint density of its variable")
	}
	forceAt := func(z *Node) *Node { return autodiff.Gradient(ReduceAllSum(s.LogJoint(z)), z)[0] }
	d := f.MeanField.Draw(s)
	firstMomentum := s.Normal(s.Dims)
	// A step size for each coordinate is the same as one step size and a diagonal mass.
	stepSize := Exp(s.Scope.Weight("log-step", logOf(f.std()/stepsPerStd), s.Dims, 1))

	momentum := firstMomentum
	force := forceAt(d.Z)
	for range cmp.Or(f.Steps, 8) {
		momentum = Add(momentum, Mul(MulScalar(stepSize, 0.5), force))
		d.Z = Add(d.Z, Mul(stepSize, momentum))
		force = forceAt(d.Z)
		momentum = Add(momentum, Mul(MulScalar(stepSize, 0.5), force))
	}

	// Leapfrog keeps volume, so the end has the density of the start.
	logR := s.auxiliaryModel(f.Hidden, d.Z, s.Dims).LogProb(momentum)
	d.LogQ = Add(d.LogQ, Sub(StandardLogProb(firstMomentum), logR))
	d.Auxiliary = Sub(logR, StandardLogProb(momentum))
	return d
}
