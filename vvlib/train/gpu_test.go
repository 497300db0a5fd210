package train_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"sync"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

func TestNoiseDrawnOnTheDeviceHasItsDistribution(t *testing.T) {
	train.AsOnGPU(t)
	TestNoiseHasItsDistribution(t)
}

// everyFeature has noise, running moments, clipping, decay, averaging and whitening.
var everyFeature = train.Problem{
	Columns: 1, BatchRows: 2, Epsilon: 1e-7, Averaging: 0.3, Decay: 0.01, ClipNorm: 5, Whiten: true, Nesterov: true,
	Loss: func(s net.Scope, b *train.Batch) *Node {
		noisy := Add(b.Rows, b.Normal(1, 2))
		network := net.MLP{Hidden: []int{2}, Activation: net.ELU, BatchNorm: true}
		return Add(squaredMiss(s, noisy), Square(op.At(network.Apply(s, noisy, 1), 0)))
	},
	Score: meanProblem.Score,
}

// The jobs differ in their seeds, budgets and checks. One stops early, and one is canceled.
func TestJobsThatShareCallsEndAsTheyWouldAlone(t *testing.T) {
	train.AsOnGPU(t)
	const jobs, canceled = 3, 2
	job := func(k int) train.Job {
		j := towardTen(300+77*k, 0.01)
		fill := j.Fill
		j.Seed, j.Patience = uint64(k), 5*k
		j.Fill = func(n int, step *train.Step) {
			fill(n, step)
			step.Check = n%(3+k) == 0
		}
		return j
	}
	problem := everyFeature
	problem.Identity = "every feature"
	programs := []*train.Program{program(t, problem), program(t, problem), program(t, problem)}

	var together [jobs]train.Report
	var started, ended sync.WaitGroup
	started.Add(jobs)
	for k := range jobs {
		ended.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			j := job(k)
			fill := j.Fill
			j.Fill = func(n int, step *train.Step) {
				fill(n, step)
				if n == 0 {
					started.Done()
					started.Wait()
				} else if k == canceled && n == 20 {
					cancel()
				}
			}
			report, err := programs[k].Run(ctx, j)
			if errors.Is(err, context.Canceled) != (k == canceled) || err != nil && k != canceled {
				t.Errorf("job %d: %v", k, err)
			}
			together[k] = report
		})
	}
	ended.Wait()
	if lanes := programs[0].Lanes(); lanes != 4 {
		t.Errorf("the calls had %d lanes, where three jobs need four", lanes)
	}

	single := program(t, everyFeature)
	for k, wantStop := range []train.StopReason{train.StepLimit, train.Converged} {
		got, want := together[k], vvtest.Must(single.Run(t.Context(), job(k)))(t)
		counts := func(r train.Report) []any { return []any{r.Stop, r.Steps, r.Best.Step, len(r.Checks)} }
		if got.Stop != wantStop || !reflect.DeepEqual(counts(got), counts(want)) {
			t.Errorf("job %d: %v together, and %v alone", k, counts(got), counts(want))
		}
		for _, name := range []string{"w", "output", "norm0/variance"} {
			best, last := weight(want.Weights, name), weight(want.Last, name)
			vvtest.Near(t, "the best "+name, weight(got.Weights, name), best, 1e-3*math.Abs(best))
			vvtest.Near(t, "the last "+name, weight(got.Last, name), last, 1e-3*math.Abs(last))
		}
	}
}
