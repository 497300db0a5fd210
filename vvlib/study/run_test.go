package study

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/train"
)

// mock stands in for training, and counts what the runner asks of it.
type mock struct {
	settings      string
	trials, opens atomic.Int32
	closes        atomic.Int32
	before        func(trial int) error
}

func (m *mock) Run(_ context.Context, trial int) (map[string]string, error) {
	if m.before != nil {
		if err := m.before(trial); err != nil {
			return nil, err
		}
	}
	m.trials.Add(1)
	return map[string]string{"ll": fmt.Sprint(trial)}, nil
}

func (m *mock) Close() { m.closes.Add(1) }

func (m *mock) run(ctx context.Context, out string, request Request) error {
	s := uciStudy()
	s.load = func(context.Context, string, conditions) (task, error) {
		return task{Cell: func(string) (cell, error) {
			return cell{Settings: m.settings, Open: func(compute.Backend) (trialRunner, error) {
				m.opens.Add(1)
				return m, nil
			}}, nil
		}}, nil
	}
	request.Datasets, request.Methods, request.Trials = []string{"boston", "yacht"}, []string{"normal", "vap"}, 3
	return s.run(ctx, request, Options{Out: out})
}

func collect(t *testing.T, folders ...string) Collection {
	t.Helper()
	var c Collection
	for _, folder := range folders {
		vvtest.OK(t, c.Read(os.DirFS(folder), folder))
	}
	return c
}

func TestAStoppedRunResumesWithoutRepeatingTrials(t *testing.T) {
	out, m := t.TempDir(), &mock{}
	m.before = func(int) error {
		if m.trials.Load() >= 5 {
			return errors.New("power cut")
		}
		return nil
	}
	vvtest.Fails(t, m.run(t.Context(), out, Request{}), "power cut", "trial")
	if missing := collect(t, out)[0].Missing(); len(missing) != 12-int(m.trials.Load()) {
		t.Errorf("%d trials ran, and these are missing: %v", m.trials.Load(), missing)
	}
	m.before = nil
	vvtest.OK(t, m.run(t.Context(), out, Request{}))
	if recorded := len(collect(t, out)[0].Trials); m.trials.Load() != 12 || recorded != 12 {
		t.Errorf("%d trials ran and %d are recorded", m.trials.Load(), recorded)
	}
	if m.opens.Load() != m.closes.Load() {
		t.Errorf("%d cells opened and %d closed", m.opens.Load(), m.closes.Load())
	}
}

func TestADivergedTrialIsRecordedAndStopsNoOther(t *testing.T) {
	out := t.TempDir()
	vvtest.OK(t, (&mock{before: func(trial int) error {
		return []error{nil, train.ErrDiverged, nil}[trial]
	}}).run(t.Context(), out, Request{}))
	trials := collect(t, out)[0].Trials
	if len(trials) != 12 || slices.ContainsFunc(trials, func(t Trial) bool { return t.Diverged() != (t.Trial == 1) }) {
		t.Errorf("got %v", trials)
	}
}

func TestShardsCoverTheGridOnce(t *testing.T) {
	m, folders, together := &mock{}, []string{t.TempDir(), t.TempDir(), t.TempDir()}, t.TempDir()
	var runs sync.WaitGroup
	for i, folder := range folders {
		for _, out := range []string{folder, together} {
			runs.Go(func() {
				if err := m.run(t.Context(), out, Request{Shard: i + 1, Shards: 3}); err != nil {
					t.Error(err)
				}
			})
		}
	}
	runs.Wait()
	merged, shared := collect(t, folders...), collect(t, together)[0]
	if m.trials.Load() != 24 || len(merged) != 1 || len(merged[0].Trials) != 12 || len(shared.Trials) != 12 {
		t.Errorf("%d trials ran; merged: %d; in one folder: %d", m.trials.Load(), len(merged[0].Trials), len(shared.Trials))
	}
	missing := collect(t, folders[:2]...)[0].Missing()
	if len(missing) != 4 || missing[0] != (Key{"boston", "normal", 2}) {
		t.Errorf("without the third shard, %v are missing", missing)
	}
}

func TestDifferentSettingsAreNeverMixed(t *testing.T) {
	out, published, changed := t.TempDir(), t.TempDir(), t.TempDir()
	vvtest.OK(t, (&mock{}).run(t.Context(), out, Request{}))
	err := (&mock{}).run(t.Context(), out, Request{Protocol: Published})
	vvtest.Fails(t, err, "cannot be mixed", "published", "corrected")
	vvtest.Fails(t, (&mock{}).run(t.Context(), out, Request{Budget: Quick}), "cannot be mixed", "quick")
	vvtest.Fails(t, (&mock{settings: "other"}).run(t.Context(), out, Request{}), "different settings")
	if runs := collect(t, out)[0].Runs; len(runs) != 1 {
		t.Errorf("refused runs were recorded: %v", runs)
	}

	vvtest.OK(t, (&mock{}).run(t.Context(), published, Request{Protocol: Published}))
	if c := collect(t, out, published); len(c) != 2 {
		t.Errorf("two protocols gave %d sets of results", len(c))
	}
	vvtest.OK(t, (&mock{settings: "other"}).run(t.Context(), changed, Request{}))
	c := collect(t, out)
	vvtest.Fails(t, c.Read(os.DirFS(changed), "changed"), "changed", "different settings")
}

func TestTheLockShutsNoOtherUserOut(t *testing.T) {
	out := t.TempDir()
	lock := filepath.Join(out, ".lock")
	vvtest.OK(t, os.WriteFile(lock, nil, 0o600))
	vvtest.OK(t, (&mock{}).run(t.Context(), out, Request{}))
	if mode := vvtest.Must(os.Stat(lock))(t).Mode().Perm(); mode != 0o666 {
		t.Errorf("the lock has the mode %o", mode)
	}
}

func TestWorkersTakeCellsOfTheirOwnButOnAGPU(t *testing.T) {
	for _, together := range []bool{false, true} {
		q := queue{together: together, lanes: []*lane{{waiting: []int{0, 1}}, {waiting: []int{0, 1}}}}
		first, _ := q.take(nil)
		second, _ := q.take(nil)
		if (first == second) != together {
			t.Errorf("with together %v, the workers share a cell: %v", together, first == second)
		}
	}
}

func TestTrialsAreNamedInRanges(t *testing.T) {
	var keys []Key
	for _, n := range []int{0, 1, 2, 5, 7, 8} {
		keys = append(keys, Key{"yacht", "vap", n})
	}
	if got := describeTrials(keys); got != "vap on yacht (trial 0-2, 5, 7-8)" {
		t.Errorf("got %q", got)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for word, request := range map[string]Request{
		"data set": {Datasets: []string{"iris"}}, "method": {Methods: []string{"forest"}}, "protocol": {Protocol: "mine"},
		"budget": {Budget: "vast"}, "trials": {Trials: -1}, "shard": {Shard: 0, Shards: 2},
	} {
		vvtest.Fails(t, request.Run(t.Context(), "uci", Options{Out: t.TempDir()}), word)
	}
}
