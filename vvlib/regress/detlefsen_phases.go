package regress

import (
	"context"
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/locality"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/internal/spatial"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// The optimiser groups, in the order of their learning rates.
const (
	meanGroup = iota
	varianceGroup
)

// phases fit the mean alone, then the mean and the variance in turns.
func (d detlefsen) phases() []phase {
	const warmUpVariance = 0.05 // As in the authors' code.
	warmUp := d.problem(d.batchRows(), func(s net.Scope, x, y *Node, _ *train.Batch) *Node {
		residual := Sub(y, d.function(s, "mean", x)) // [targets, rows]
		return DivScalar(ReduceSum(Square(residual), 0), 2*warmUpVariance)
	})
	turns := d.problem(d.localRows(), d.turnLoss)
	turns.Score, turns.Extras = d.score(d), 1
	for _, p := range []*train.Problem{&warmUp, &turns} {
		p.Groups, p.Epsilon = []string{meanGroup: "mean", varianceGroup: "variance"}, 1e-8
	}
	return []phase{{warmUp, d.warmUpCourse}, {turns, d.turnCourse}}
}

func (d detlefsen) warmUpSteps() int {
	return min(d.Steps-1, int(math.Round(d.Detlefsen.WarmUp*float64(d.Steps)))+1)
}

// localRows fits a batch of either sampler, in whole tiles.
func (d detlefsen) localRows() int {
	return wholeTiles(max(d.Detlefsen.MeanBatches.BatchRows(), d.Detlefsen.VarianceBatches.BatchRows()))
}

// turnLoss has one extra: the group whose turn it is.
func (d detlefsen) turnLoss(s net.Scope, x, y *Node, batch *train.Batch) *Node {
	dims := []int{d.Draws, d.Targets, x.Shape().Dim(1)}
	mixture := d.mixture(s, x, dist.ScoresOf(batch.Normal(dims...)), batch.Exponential(dims...))
	if !d.Detlefsen.Misscaled {
		logProbs := ReduceSum(mixture.componentLogProbs(y), 1) // [draws, rows]
		return Neg(op.LogMeanExp(logProbs))
	}
	// log v + r²/2v on the mean's turn, and ½ log v + r²/v on the variance's.
	half := MulScalar(op.At(batch.Extras, 0), 0.5)
	squares := InsertAxes(Square(Sub(y, mixture.mean)), 0) // [1, targets, rows]
	fit := Div(squares, mixture.variances)                 // [draws, targets, rows]
	logTerm := Mul(Log(mixture.variances), OneMinus(half))
	fitTerm := Mul(fit, AddScalar(half, 0.5))
	return ReduceSum(Add(logTerm, fitTerm), 0, 1)
}

func (d detlefsen) warmUpCourse(_ context.Context, run Run, data train.Data) (course, error) {
	batches := schedule.NewEpochs(data, random.Stream(run.Seed, "batches"))
	return course{d.warmUpSteps(), func(_ int, step *train.Step) {
		d.sumIfMisscaled(step, batches.Fill(step))
		step.Rates[meanGroup] = d.Rate
	}}, nil
}

func (d detlefsen) sumIfMisscaled(step *train.Step, rows int) {
	if d.Detlefsen.Misscaled {
		for i := range rows {
			step.Weights[i] *= float32(rows)
		}
	}
}

// turnCourse lets the groups take turns, with checks from 60% of the budget on.
func (d detlefsen) turnCourse(ctx context.Context, run Run, data train.Data) (course, error) {
	rng, settings := random.Stream(run.Seed, "turns"), d.Detlefsen
	neighbours := max(settings.MeanBatches.Neighbours, settings.VarianceBatches.Neighbours)
	lists, err := spatial.Neighbours(ctx, run.Train.X, neighbours, rng)
	if err != nil {
		return course{}, err
	}
	samplers := []*locality.Neighbourhoods{
		meanGroup:     settings.MeanBatches.Over(lists),
		varianceGroup: settings.VarianceBatches.Over(lists),
	}
	rates := []float64{meanGroup: d.Rate, varianceGroup: settings.VarianceRate}

	stepsIn := func(iteration int) int {
		if settings.Repeat {
			return samplers[groupOf(iteration)].StepsToCover
		}
		return 1
	}
	steps := 0
	for iteration := d.warmUpSteps(); iteration < d.Steps; iteration++ {
		steps += stepsIn(iteration)
	}
	iteration, taken := d.warmUpSteps(), 0
	return course{steps, func(_ int, step *train.Step) {
		group := groupOf(iteration)
		d.sumIfMisscaled(step, samplers[group].Fill(step, data, rng))
		step.Rates[group], step.Extras[0] = rates[group], float32(group)
		taken++
		if taken == stepsIn(iteration) {
			isLate := 10*iteration > 6*d.Steps
			step.Check = isLate && iteration%schedule.BatchesPerEpoch(d.Rows, d.Batch) == 0
			iteration, taken = iteration+1, 0
		}
	}}, nil
}

// groupOf alternates on ten iterations in eleven.
func groupOf(iteration int) int {
	if (iteration-iteration/11)%2 == 1 {
		return meanGroup
	}
	return varianceGroup
}
