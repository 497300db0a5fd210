package infer

import (
	"cmp"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/net"
)

// logitRate slows the weights' learning, so that each component finds a place before it can lose its weight.
const logitRate = 0.2

// Mixture is the hierarchical variational model whose prior over mean-field
// parameters is a finite mixture. So q mixes diagonal Normals, and its density is exact.
type Mixture struct {
	Components int // The number of Normals; 0 means 8.
}

// Draw implements Family.
func (f Mixture) Draw(s Site) Draw {
	k := cmp.Or(f.Components, 8)
	perComponent := func(name string, init net.Init) *Node {
		return Reshape(s.Local(name, s.Dims*k, init), s.Dims, k, -1) // [dims, k, columns]
	}
	components := variational.Gaussian{
		Mean:   perComponent("means", net.Uniform(1)),
		LogStd: perComponent("log-stds", logOf(startingStd)),
	}
	logits := MulScalar(s.Local("logits", k, net.Constant(0)), logitRate) // [k, columns]
	logWeights := Sub(logits, InsertAxes(op.LogSumExp(logits), 0))

	chosen := choose(s.Noise.Exponential(k, s.columns()), logWeights) // [k, columns]
	pick := func(x *Node) *Node { return ReduceSum(Mul(x, InsertAxes(chosen, 0)), 1) }
	component := variational.Gaussian{Mean: pick(components.Mean), LogStd: pick(components.LogStd)}
	z, _ := component.Draw(s.Normal(s.Dims))

	joint := Add(logWeights, components.LogProb(InsertAxes(z, 1))) // [k, columns]
	return Draw{Z: z, LogQ: op.LogSumExp(joint), LogChoice: ReduceSum(Mul(chosen, logWeights), 0)}
}

// choose draws one component for each column, as a one-hot vector: the first of k exponential clocks to ring.
func choose(exponentials, logWeights *Node) *Node {
	times := StopGradient(Div(exponentials, Exp(logWeights)))
	first := ConvertDType(Equal(times, ReduceAndKeep(times, ReduceMin, 0)), times.DType())
	return StopGradient(Div(first, ReduceAndKeep(first, ReduceSum, 0))) // A tie is shared.
}
