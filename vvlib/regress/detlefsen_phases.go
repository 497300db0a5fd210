package regress

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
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
	const warmUpVariance = 0.05
	warmUp := d.problem(d.batchRows(), func(s net.Scope, x, y *Node, _ *train.Batch) *Node {
		return DivScalar(ReduceSum(Square(Sub(y, d.function(s, "mean", x))), 0), 2*warmUpVariance)
	})
	turns := d.problem(d.localRows(), d.turnLoss)
	turns.Score, turns.Extras = d.score(d), 1
	for _, p := range []*train.Problem{&warmUp, &turns} {
		p.Groups, p.Epsilon = []string{meanGroup: "mean", varianceGroup: "variance"}, 1e-8
	}
	return []phase{{warmUp, d.warmUpSchedule}, {turns, d.turnSchedule}}
}

func (d detlefsen) warmUpSteps() int {
	return min(d.Steps-1, int(math.Round(d.Detlefsen.WarmUp*float64(d.Steps)))+1)
}

// localRows fits a batch of either sampler, in whole tiles.
func (d detlefsen) localRows() int {
	return (max(d.Detlefsen.MeanBatches.batchRows(), d.Detlefsen.VarianceBatches.batchRows()) + 15) / 16 * 16
}

// turnLoss has one extra: the group whose turn it is.
func (d detlefsen) turnLoss(s net.Scope, x, y *Node, batch *train.Batch) *Node {
	dims := []int{d.Draws, d.Targets, x.Shape().Dim(1)}
	mixture := d.mixture(s, x, dist.ScoresOf(batch.Normal(dims...)), batch.Exponential(dims...))
	if !d.Detlefsen.Misscaled {
		return Neg(logMeanExp(ReduceSum(mixture.componentLogProbs(y), 1)))
	}
	// log v + r²/2v on the mean's turn, and ½ log v + r²/v on the variance's.
	half := MulScalar(op.At(batch.Extras, 0), 0.5)
	fit := Div(InsertAxes(Square(Sub(y, mixture.mean)), 0), mixture.variances)
	return ReduceSum(Add(Mul(Log(mixture.variances), OneMinus(half)), Mul(fit, AddScalar(half, 0.5))), 0, 1)
}

func (d detlefsen) warmUpSchedule(run Run, data train.Data) (schedule, error) {
	batches := train.NewEpochs(data, random.Stream(run.Seed, "batches"))
	return schedule{d.warmUpSteps(), func(_ int, step *train.Step) {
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

func (d detlefsen) turnSchedule(run Run, data train.Data) (schedule, error) {
	rng, settings := random.Stream(run.Seed, "turns"), d.Detlefsen
	lists, err := spatial.Neighbours(run.Train.X, max(settings.MeanBatches.Neighbours, settings.VarianceBatches.Neighbours), rng)
	if err != nil {
		return schedule{}, err
	}
	samplers := []*neighbourhoods{meanGroup: settings.MeanBatches.over(lists), varianceGroup: settings.VarianceBatches.over(lists)}
	rates := []float64{meanGroup: d.Rate, varianceGroup: settings.VarianceRate}

	turns := d.turns(samplers)
	return schedule{len(turns), func(t int, step *train.Step) {
		group := turns[t].group
		d.sumIfMisscaled(step, samplers[group].fill(step, data, rng))
		step.Rates[group], step.Check, step.Extras[0] = rates[group], turns[t].check, float32(group)
	}}, nil
}

type turn struct {
	group int
	check bool
}

// turns lists the steps after the warm-up. The groups alternate on ten
// iterations in eleven, and checks begin at 60% of the budget.
func (d detlefsen) turns(samplers []*neighbourhoods) []turn {
	var turns []turn
	checkEvery := train.BatchesPerEpoch(d.Rows, d.Batch)
	for t := d.warmUpSteps(); t < d.Steps; t++ {
		group := varianceGroup
		if (t-t/11)%2 == 1 {
			group = meanGroup
		}
		steps := 1
		if d.Detlefsen.Repeat {
			steps = samplers[group].stepsToCover
		}
		for range steps {
			turns = append(turns, turn{group: group})
		}
		turns[len(turns)-1].check = 10*t > 6*d.Steps && t%checkEvery == 0
	}
	return turns
}
