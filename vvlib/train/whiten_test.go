package train_test

import (
	"fmt"
	"math"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// A single row gives the worst condition number that a size allows.
func TestInverseRootMatchesGonum(t *testing.T) {
	const n, damping = 257, 0.01
	for _, rows := range []int{1, 40, 1000} {
		rng, x := random.Stream(1, "x"), mat.NewDense(n, rows, nil)
		x.Apply(func(i, _ int, _ float64) float64 { return 1 + 30*rng.NormFloat64()/float64(1+i) }, x)
		var moments mat.SymDense
		moments.SymOuterK(1, x)
		given := net.NewArray(n, n)
		for i := range given.Values {
			given.Values[i] = float32(moments.At(i/n, i%n))
		}
		root := bind.ArrayOf(vvtest.Must(CallOnce(vvtest.Backend(t), train.DampedInverseRoot, given.Tensor()))(t))
		got := mat.NewDense(n, n, nil)
		got.Apply(func(i, j int, _ float64) float64 { return float64(root.Values[i*n+j]) }, got)

		var eigen mat.EigenSym
		var vectors mat.Dense
		eigen.Factorize(&moments, true)
		eigen.VectorsTo(&vectors)
		for k, value := range eigen.Values(nil) {
			want := 1 / math.Sqrt(value/(moments.Trace()/n)+damping)
			along := mat.Inner(vectors.ColView(k), got, vectors.ColView(k))
			vvtest.Near(t, fmt.Sprintf("direction %d of %d rows", k, rows), along/want, 1, 0.1)
		}
	}
}

// linearProblem fits the last column from the others.
func linearProblem(inputs int) train.Problem {
	loss := func(s net.Scope, b *train.Batch) *Node {
		fitted := net.MLP{ZeroOutput: true}.Apply(s, Slice(b.Rows, AxisRange(0, inputs)), 1)
		return Square(Sub(op.At(fitted, 0), op.At(b.Rows, inputs)))
	}
	return train.Problem{Columns: inputs + 1, BatchRows: 32, Epsilon: 1e-7, Loss: loss}
}

func linearJob(values net.Array, steps int, rate func(t int) float64) train.Job {
	data := train.Data{Values: values}
	epochs := schedule.NewEpochs(data, random.Stream(1, "order"))
	return train.Job{Train: data, Steps: steps, Fill: func(t int, step *train.Step) {
		epochs.Fill(step)
		step.Rates[0] = rate(t)
	}}
}

// The target is the small difference of two inputs, so the best weights are 1 and −1.
func TestWhiteningReachesAnOptimumThatAdamIsFarFrom(t *testing.T) {
	const rows, steps = 512, 400
	rng, values := random.Stream(1, "rows"), net.NewArray(rows, 3)
	for i := range rows {
		common, difference := float32(rng.NormFloat64()), float32(0.05*rng.NormFloat64())
		copy(values.Values[3*i:], []float32{common + difference, common, difference})
	}
	miss := func(whiten bool) float64 {
		problem := linearProblem(2)
		problem.Whiten = whiten
		job := linearJob(values, steps, func(t int) float64 { return 0.02 * schedule.CooledDown(t, steps, 0.5) })
		w := vvtest.Must(program(t, problem).Run(t.Context(), job))(t).Weights["output"].Values
		return math.Hypot(float64(w[0]-1), float64(w[1]+1))
	}
	if plain, whitened := miss(false), miss(true); whitened > 0.01 || plain < 10*whitened {
		t.Errorf("the weights miss by %g with whitening, and by %g without", whitened, plain)
	}
}

// Adam's first step moves each weight by its rate.
func TestALayerTooWideToWhitenHasALowerRate(t *testing.T) {
	const inputs, rate = 601, 0.01
	values := net.NewArray(1, inputs+1)
	for i := range values.Values {
		values.Values[i] = 1
	}
	problem := linearProblem(inputs)
	problem.Whiten = true
	report := vvtest.Must(program(t, problem).Run(t.Context(), linearJob(values, 1, func(int) float64 { return rate })))(t)
	vvtest.Near(t, "the first weight", weight(report.Weights, "output"), 0.3*rate, 1e-6)
}
