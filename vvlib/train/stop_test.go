package train_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Each run is canceled from inside work that does not end until the run has returned.
func TestCancellationDoesNotWaitForLongWork(t *testing.T) {
	for _, during := range []string{"initialisation", "compilation"} {
		ctx, cancel := context.WithCancel(t.Context())
		running, returned := false, make(chan struct{})
		stall := func(work string) {
			if running && work == during {
				cancel()
				<-returned
			}
		}
		p := program(t, unscored(func(s net.Scope, b *train.Batch) *Node {
			stall("compilation")
			w := s.Weight("w", func(*rand.Rand, *mat.Dense, net.Array) { stall("initialisation") }, 1)
			return Square(Sub(op.At(b.Rows, 0), w))
		}))
		running = true
		report, err := p.Run(ctx, towardTen(100, 0.01))
		p.Close()
		close(returned)
		cancel()
		if !errors.Is(err, context.Canceled) || report.Stop != train.Canceled || report.Steps != 0 {
			t.Errorf("during %s: %s after %d steps, %v", during, report.Stop, report.Steps, err)
		}
	}
}

func TestARunThatIsCanceledInACallResumesAsIfItWereNot(t *testing.T) {
	p := program(t, everyFeature)
	for _, stopAt := range []int{0, 20} {
		checkResumes(t, p, stopAt)
	}
}

func checkResumes(t *testing.T, p *train.Program, stopAt int) {
	const steps = 200
	want := vvtest.Must(p.Run(t.Context(), towardTen(steps, 0.01)))(t)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopped, resumed := towardTen(steps, 0.01), towardTen(steps, 0.01)
	stopped.Checkpoint = filepath.Join(t.TempDir(), "checkpoint")
	resumed.Checkpoint = stopped.Checkpoint
	fill := stopped.Fill
	stopped.Fill = func(n int, step *train.Step) {
		fill(n, step)
		if n == stopAt {
			cancel()
		}
	}
	if report, err := p.Run(ctx, stopped); !errors.Is(err, context.Canceled) {
		t.Fatalf("%d steps, %v", report.Steps, err)
	}
	if got := vvtest.Must(p.Run(t.Context(), resumed))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("resumed, the last weights are %v, not %v", got.Last, want.Last)
	}

	vvtest.OK(t, os.Truncate(resumed.Checkpoint, vvtest.Must(os.Stat(resumed.Checkpoint))(t).Size()-1))
	_, err := p.Run(t.Context(), resumed)
	vvtest.Fails(t, err, resumed.Checkpoint, "damaged")
}

func TestSharedRowsAreCopiedOnce(t *testing.T) {
	p, job := program(t, meanProblem), towardTen(10, 0.01)
	job.Train = job.Train.Shared()
	want := vvtest.Must(p.Run(t.Context(), job))(t).Last
	clear(job.Train.Values.Values) // This breaks the promise, to show that the first copy still serves.
	if got := vvtest.Must(p.Run(t.Context(), job))(t).Last; !reflect.DeepEqual(got, want) {
		t.Errorf("the second job ended at %v, and the first at %v", got, want)
	}
}
