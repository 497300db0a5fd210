package infer

import (
	"cmp"
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// Mixture is the hierarchical variational model whose prior over mean-field
// parameters is a finite mixture. So q mixes diagonal Normals, and its density is exact.
type Mixture struct {
	Components int // 0 means 8.
}

// Draw implements Family.
func (f Mixture) Draw(s Site) Draw {
	k := cmp.Or(f.Components, 8)
	each := func(name string, init net.Init) *Node { return Reshape(s.Local(name, s.Dims*k, init), s.Dims, k, -1) }
	all := Gaussian{each("means", net.Uniform(1)), each("log-stds", net.Constant(math.Log(0.3)))} // [dims, k, columns]
	// Slow logits give each component time to find a place before it can lose its weight.
	logits := MulScalar(s.Local("logits", k, net.Constant(0)), 0.2)
	logWeights := Sub(logits, InsertAxes(op.LogSumExp(logits), 0))

	// The first of k exponential clocks to ring is a draw from the weights.
	times := StopGradient(Div(s.Noise.Exponential(k, s.columns()), Exp(logWeights)))
	chosen := ConvertDType(Equal(times, ReduceAndKeep(times, ReduceMin, 0)), times.DType())
	chosen = StopGradient(Div(chosen, ReduceAndKeep(chosen, ReduceSum, 0)))
	pick := func(x *Node) *Node { return ReduceSum(Mul(x, InsertAxes(chosen, 0)), 1) }
	z := Gaussian{pick(all.Mean), pick(all.LogStd)}.draw(s.Normal(s.Dims)).Z
	return Draw{Z: z, LogQ: op.LogSumExp(Add(logWeights, all.LogProb(InsertAxes(z, 1)))), LogChoice: ReduceSum(Mul(chosen, logWeights), 0)}
}
