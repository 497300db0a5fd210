package infer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/vv/vv/vvlib/internal/batched"
	"github.com/vv/vv/vvlib/internal/losstest"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// The density has a network in it, so Hamiltonian's gradient takes second derivatives of one.
func TestAmortisedGradients(t *testing.T) {
	families := []Family{
		MeanField{}, FullRank{}, Mixture{2}, Flow{Length: 2}, Hamiltonian{Steps: 2, Hidden: []int{3}},
		VGP{Points: 5, Hidden: []int{3}}, VGP{Points: 5, Inputs: 3, Factorised: true},
	}
	for _, family := range families {
		o := losstest.New(t, train.Problem{Columns: 3, BatchRows: 4, Loss: func(s net.Scope, batch *train.Batch) *Node {
			logJoint := func(z *Node) *Node {
				mean := net.MLP{Hidden: []int{4}, Activation: net.Hyperbolic}.Apply(s.In("decoder").Unfused(), z, 3)
				return Add(StandardLogProb(z), StandardLogProb(Sub(op.Tile(batch.Rows, 2), mean)))
			}
			d := family.Draw(Site{Scope: s, Noise: batch, Dims: 2, Draws: 2, Items: 4, Features: batch.Rows, LogJoint: logJoint})
			return variational.Bound(Sub(logJoint(d.Z), d.LogQ), nil, 4)
		}}, 3)
		t.Run(fmt.Sprintf("%T/finite differences", family), o.CheckGradients)
		t.Run(fmt.Sprintf("%T/both backends", family), o.CheckBackendsAgree)
	}
}

func TestTheConditionalMatchesACholeskySolve(t *testing.T) {
	const m, jitter = 20, 1e-3
	rng, points, targets, at := random.Stream(1, "gp"), make([]float64, m), make([]float64, m), 0.37
	gram, k := mat.NewSymDense(m, nil), mat.NewVecDense(m, nil)
	for i := range m {
		points[i], targets[i] = rng.NormFloat64(), rng.NormFloat64()
		for j := range i {
			gram.SetSym(i, j, math.Exp(-(points[i]-points[j])*(points[i]-points[j])))
		}
		gram.SetSym(i, i, 1+jitter)
		k.SetVec(i, math.Exp(-(points[i]-at)*(points[i]-at)))
	}
	var factor mat.Cholesky
	var solved mat.VecDense
	factor.Factorize(gram)
	vvtest.OK(t, factor.SolveVecTo(&solved, k))
	got := vvtest.Must(CallOnceN(vvtest.Backend(t), func(in []*Node) []*Node {
		mean, variance := process{in[0], Log(in[1]), jitter}.conditional(in[2], in[3], nil)
		return []*Node{mean, variance}
	}, [][]float64{points}, [][]float64{{2}}, [][]float64{{at}}, [][]float64{targets}))(t)
	wantMean := mat.Dot(mat.NewVecDense(m, targets), &solved)
	vvtest.Near(t, "mean", tensors.MustCopyFlatData[float64](got[0])[0], wantMean, 1e-8)
	vvtest.Near(t, "variance", tensors.MustCopyFlatData[float64](got[1])[0], 1-mat.Dot(k, &solved)+jitter, 1e-10)
}

// z ~ N(0, I) and x ~ N(Wz, 0.25·I), where W is the 4×4 lower triangle of ones.
func TestAnAmortisedVGPClosesTheGapOfALinearModel(t *testing.T) {
	const dims, rows, batch, steps = 4, 50_000, 64, 4000
	w := mat.NewDense(dims, dims, nil)
	w.Apply(func(i, j int, _ float64) float64 { return float64(max(0, min(1, i-j+1))) }, w)
	var covariance, precision mat.SymDense
	covariance.SymOuterK(1, w)
	precision.SymOuterK(4, w.T())
	gap := 0.0
	for i := range dims {
		covariance.SetSym(i, i, covariance.At(i, i)+0.25)
		precision.SetSym(i, i, precision.At(i, i)+1)
		gap += math.Log(precision.At(i, i)) / 2
	}
	gap -= math.Log(mat.Det(&precision)) / 2
	marginal, _ := distmv.NewNormal(make([]float64, dims), &covariance, random.Source(1, "x"))
	data, evidence := net.NewArray(2*rows, dims), make([]float64, 2*rows)
	for i := range evidence {
		x := marginal.Rand(nil)
		for j, v := range x {
			data.Values[i*dims+j] = float32(v)
		}
		evidence[i] = marginal.LogProb(x)
	}

	logWeight := func(s net.Scope, x *Node, from net.Noise) *Node {
		site := Site{Scope: s, Noise: from, Dims: dims, Draws: 1, Items: x.Shape().Dim(1), Features: MulScalar(x, 0.5)}
		d := VGP{}.Draw(site)
		mean := DotProduct(Reshape(ConstAs(x, w.RawMatrix().Data), dims, dims), d.Z)
		return Sub(Add(StandardLogProb(d.Z), normalLogProb(x, mean, 0.25)), d.LogQ)
	}
	device := vvtest.Go(t)
	loss := func(s net.Scope, b *train.Batch) *Node { return Neg(logWeight(s, b.Rows, b)) }
	problem := train.Problem{Columns: dims, BatchRows: batch, Epsilon: 1e-8, ClipNorm: 10, Loss: loss}
	program := vvtest.Must(train.NewProgram(device, problem))(t)
	defer program.Close()
	training := train.Data{Values: net.Array{Dims: []int{rows, dims}, Values: data.Values[:rows*dims]}}
	epochs := schedule.NewEpochs(training, random.Stream(1, "order"))
	fill := func(n int, step *train.Step) {
		epochs.Fill(step)
		step.Rates[0] = 0.01 * schedule.Annealed(n, steps)
	}
	report := vvtest.Must(program.Run(t.Context(), train.Job{Train: training, Steps: steps, Fill: fill}))(t)

	weigh := func(s net.Scope, x *Node, from net.Noise) []*Node {
		return []*Node{InsertAxes(logWeight(s, x, from), 0)}
	}
	graph := vvtest.Must(batched.Compile(device, report.Weights, dims, 256, weigh))(t)
	rng, gaps := random.Stream(1, "fresh"), make([]float64, rows)
	stream := func(int) *rand.Rand { return rng }
	vvtest.OK(t, graph.Each(t.Context(), data.Values[rows*dims:], stream, func(i int, out [][]float32, _ *rand.Rand) {
		gaps[i] = float64(out[0][0]) - evidence[rows+i]
	}))
	e := evidenceOf(gaps)
	vvtest.Near(t, "mean-field's gap", gap, 1.156, 0.001)
	t.Logf("%s, closed %.2f", e, 1+e.Bound/gap)
	if !(1+e.Bound/gap >= 0.9 && e.Bound <= 4*e.BoundSE) {
		t.Errorf("less the true log evidence: %s", e)
	}
}
