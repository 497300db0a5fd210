package train_test

import (
	"context"
	"errors"
	"math"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

func squaredMiss(s net.Scope, rows *Node) *Node {
	return Square(Sub(op.At(rows, 0), s.Weight("w", net.Constant(0), 1)))
}

// meanProblem moves one weight from 0 toward the mean of the rows.
var meanProblem = train.Problem{
	Columns: 1, BatchRows: 2, Epsilon: 1e-7,
	Loss:  func(s net.Scope, b *train.Batch) *Node { return squaredMiss(s, b.Rows) },
	Score: func(s net.Scope, rows *Node) *Node { return Neg(squaredMiss(s, rows)) },
}

func column(values ...float32) train.Data {
	return train.Data{Values: net.Array{Dims: []int{len(values), 1}, Values: values}}
}

// towardTen passes the held-out optimum, 1, on its way to 10.
func towardTen(steps int, rate float64) train.Job {
	data := column(10, 10, 10)
	epochs := schedule.NewEpochs(data, random.Stream(1, "order"))
	return train.Job{Train: data, HeldOut: column(1), Steps: steps, Fill: func(_ int, step *train.Step) {
		epochs.Fill(step)
		step.Rates[0] = rate
	}}
}

// unscored is meanProblem with another loss and no checks.
func unscored(loss func(net.Scope, *train.Batch) *Node) train.Problem {
	return train.Problem{Columns: 1, BatchRows: 2, Epsilon: 1e-7, Loss: loss}
}

func program(t *testing.T, problems ...train.Problem) *train.Program {
	t.Helper()
	p := vvtest.Must(train.NewProgram(vvtest.Backend(t), problems...))(t)
	t.Cleanup(p.Close)
	return p
}

func weight(w net.Weights, name string) float64 { return float64(w[name].Values[0]) }

func TestStepsFollowAdamAcrossCallsAndPhases(t *testing.T) {
	const steps, rate = 1500, 0.005
	w, mean, square := 0.0, 0.0, 0.0
	for n := 1.0; n <= 2*steps; n++ {
		gradient := 2 * (w - 10)
		mean, square = 0.9*mean+0.1*gradient, 0.999*square+0.001*gradient*gradient
		w -= rate * mean / (1 - math.Pow(0.9, n)) / math.Sqrt(square/(1-math.Pow(0.999, n)))
	}
	job := towardTen(2*steps, rate)
	var last train.Progress
	job.Progress = func(p train.Progress) { last = p }
	half := func(job *train.Job) error {
		job.Steps = steps
		return nil
	}
	report := vvtest.Must(program(t, meanProblem, meanProblem).Run(t.Context(), job, half, half))(t)
	if last.Step != 2*steps || last.Steps != 2*steps {
		t.Errorf("the last progress is %+v", last)
	}
	vvtest.Near(t, "the last weight", weight(report.Last, "w"), w, 1e-3)
	if report.Stop != train.StepLimit || report.Steps != 2*steps || len(report.Checks) != steps/2 {
		t.Errorf("%s after %d steps and %d checks", report.Stop, report.Steps, len(report.Checks))
	}
}

func TestNesterovsStepsLookAhead(t *testing.T) {
	const steps, rate = 30, 0.3
	w, mean, square := 0.0, 0.0, 0.0
	for n := 1.0; n <= steps; n++ {
		gradient := 2 * (w - 10)
		mean, square = 0.9*mean+0.1*gradient, 0.999*square+0.001*gradient*gradient
		ahead := 0.9*mean + 0.1*gradient
		w -= rate * ahead / (1 - math.Pow(0.9, n)) / math.Sqrt(square/(1-math.Pow(0.999, n)))
	}
	problem := meanProblem
	problem.Nesterov = true
	report := vvtest.Must(program(t, problem).Run(t.Context(), towardTen(steps, rate)))(t)
	vvtest.Near(t, "the last weight", weight(report.Last, "w"), w, 1e-3)
}

func TestBestWeightsAreRestored(t *testing.T) {
	p := program(t, meanProblem)
	for patience, want := range map[int]train.StopReason{7: train.Converged, 0: train.StepLimit} {
		job := towardTen(400, 0.01)
		job.Patience = patience
		report := vvtest.Must(p.Run(t.Context(), job))(t)
		best := weight(report.Weights, "w")
		vvtest.Near(t, "the restored weight", best, 1, 0.011)
		vvtest.Near(t, "the best score", report.Best.Score, -(best-1)*(best-1), 1e-7)
		vvtest.Near(t, "the peak score", report.PeakScore(), report.Best.Score, 0)
		if report.Stop != want || patience > 0 && report.Steps != report.Best.Step+2*patience {
			t.Errorf("patience %d: %s at step %d, best at %d", patience, report.Stop, report.Steps, report.Best.Step)
		}
		if last := weight(report.Last, "w"); last < best+0.1 {
			t.Errorf("the state has weight %g; want one well past %g", last, best)
		}
	}
}

func TestSmallGainsDoNotCountAsProgress(t *testing.T) {
	job := towardTen(400, 1e-5)
	job.Patience, job.MinDelta = 3, 0.1
	report := vvtest.Must(program(t, meanProblem).Run(t.Context(), job))(t)
	if report.Steps != 8 || report.Best.Step != 2 || report.PeakScore() <= report.Best.Score {
		t.Errorf("stopped at %d with best %v and peak %g", report.Steps, report.Best, report.PeakScore())
	}
}

func TestCancellationKeepsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := towardTen(math.MaxInt32, 0.01)
	job.Progress = func(p train.Progress) {
		if p.Step > 200 {
			cancel()
		}
	}
	report, err := program(t, meanProblem).Run(ctx, job)
	if !errors.Is(err, context.Canceled) || report.Stop != train.Canceled {
		t.Fatalf("%s, %v", report.Stop, err)
	}
	vvtest.Near(t, "the restored weight", weight(report.Weights, "w"), 1, 0.011)
}

func TestDivergenceIsReported(t *testing.T) {
	report, err := program(t, meanProblem).Run(t.Context(), towardTen(1000, 1e30))
	if !errors.Is(err, train.ErrDiverged) || report.Stop != train.Diverged {
		t.Errorf("%s, %v", report.Stop, err)
	}
}

func TestARunWithNoFiniteCheckHasDiverged(t *testing.T) {
	job := towardTen(10, 0.01)
	job.HeldOut = column(float32(math.NaN()))
	report, err := program(t, meanProblem).Run(t.Context(), job)
	if !errors.Is(err, train.ErrDiverged) || report.Stop != train.Diverged {
		t.Errorf("%s, %v", report.Stop, err)
	}
}

func TestAGroupMovesOnlyOnItsTurn(t *testing.T) {
	problem := unscored(func(s net.Scope, b *train.Batch) *Node {
		return Add(squaredMiss(s.In("a"), b.Rows), squaredMiss(s.In("b"), b.Rows))
	})
	problem.Groups = []string{"a", "b"}
	p, job := program(t, problem), towardTen(30, 0.001)
	everyStep := job.Fill
	job.Fill = func(n int, step *train.Step) {
		everyStep(n, step)
		if n%3 == 0 {
			step.Rates[1] = 0.001
		}
	}
	// Under a steady gradient, Adam moves a weight by its rate on each update.
	report := vvtest.Must(p.Run(t.Context(), job))(t)
	vvtest.Near(t, "a", weight(report.Weights, "a/w"), 0.030, 1e-4)
	vvtest.Near(t, "b", weight(report.Weights, "b/w"), 0.010, 1e-4)
}

// noisyProblem moves two weights toward the means of z² and √e.
var noisyProblem = unscored(func(s net.Scope, b *train.Batch) *Node {
	mean := func(x *Node) *Node { return Reshape(ReduceMean(x, 0), 1, -1) }
	square, root := mean(Square(b.Normal(50, 2))), mean(Sqrt(b.Exponential(50, 2)))
	return Add(squaredMiss(s.In("square"), square), squaredMiss(s.In("root"), root))
})

func TestNoiseHasItsDistribution(t *testing.T) {
	report := vvtest.Must(program(t, noisyProblem).Run(t.Context(), towardTen(1500, 0.003)))(t)
	vvtest.Near(t, "E z²", weight(report.Weights, "square/w"), 1, 0.04)
	vvtest.Near(t, "E √e", weight(report.Weights, "root/w"), math.SqrtPi/2, 0.02)
}

func TestALossOfTheWrongShapeIsAnError(t *testing.T) {
	problem := meanProblem
	problem.Loss = func(s net.Scope, b *train.Batch) *Node { return ReduceAllSum(squaredMiss(s, b.Rows)) }
	_, err := program(t, problem).Run(t.Context(), towardTen(4, 0.1))
	vvtest.Fails(t, err, "one value for each row")
}

func TestScoresInBlocksAreThoseOfAllRows(t *testing.T) {
	problem, job := meanProblem, towardTen(2, 0)
	problem.ScoreRows, job.HeldOut = 2, column(1, 2, 3, 4, 5)
	job.HeldOut.Weights = []float32{1, 1, 1, 1, 6}
	vvtest.Near(t, "score", vvtest.Must(program(t, problem).Run(t.Context(), job))(t).Best.Score, -18, 1e-5)
}

// Adam ignores the scale of a gradient, unless ε is far larger. Then a step is the gradient itself.
func TestClipping(t *testing.T) {
	const epsilon = 1e6
	problem := unscored(func(s net.Scope, batch *train.Batch) *Node {
		a, b := s.Weight("a", net.Constant(0), 1), s.Weight("b", net.Constant(0), 1)
		return Sub(op.At(batch.Rows, 0), Add(MulScalar(a, 3), MulScalar(b, 4)))
	})
	cases := []struct{ value, norm, a, b float64 }{{0, 0, 3, 4}, {3.5, 0, 3, 3.5}, {0, 1, 0.6, 0.8}, {0, 9, 3, 4}}
	for _, c := range cases {
		problem.Epsilon, problem.ClipValue, problem.ClipNorm = epsilon, c.value, c.norm
		p := program(t, problem)
		report := vvtest.Must(p.Run(t.Context(), towardTen(1, epsilon/math.Sqrt(0.001))))(t)
		vvtest.Near(t, "a", weight(report.Weights, "a"), c.a, 1e-4)
		vvtest.Near(t, "b", weight(report.Weights, "b"), c.b, 1e-4)
	}
}

func TestBatchNormKeepsRunningMoments(t *testing.T) {
	p := program(t, unscored(func(s net.Scope, b *train.Batch) *Node {
		return op.At(net.MLP{Hidden: []int{1}, Activation: net.ELU, BatchNorm: true}.Apply(s, b.Rows, 1), 0)
	}))
	job := train.Job{Train: column(1, 5), Steps: 100, Fill: func(_ int, step *train.Step) { step.Rows[1] = 1 }}
	w := vvtest.Must(p.Run(t.Context(), job))(t).Weights
	slope, kept := weight(w, "hidden0"), math.Pow(0.99, 100)
	vvtest.Near(t, "mean", weight(w, "norm0/mean"), (1-kept)*3*slope, 1e-4)
	vvtest.Near(t, "variance", weight(w, "norm0/variance"), kept+(1-kept)*4*slope*slope, 1e-4)
}

// Under a steady gradient the weight climbs by its rate, and an average with share s trails it by (1−s)/s steps.
func TestChecksKeepTheAverageOfTheWeights(t *testing.T) {
	problem, job := meanProblem, towardTen(200, 1e-4)
	problem.Averaging = 0.1
	report := vvtest.Must(program(t, problem).Run(t.Context(), job))(t)
	vvtest.Near(t, "lag", weight(report.Last, "w")-weight(report.Weights, "w"), 9e-4, 1e-5)
}
