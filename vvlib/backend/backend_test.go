package backend_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func TestTheEnvironmentOverridesEveryChoice(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	if name := backend.Name(vvtest.Must(backend.For(backend.Work{Models: 2}))(t)); !strings.HasPrefix(name, "go") {
		t.Errorf("a worker got %s", name)
	}
	t.Setenv("GOMLX_BACKEND", "abacus")
	_, err := backend.ForPrediction()
	vvtest.Fails(t, err, `unknown backend "abacus"`)
}

func TestAnInstalledPluginTrainsAndGoPredicts(t *testing.T) {
	vvtest.XLA(t)
	t.Setenv("GOMLX_BACKEND", "")
	training, prediction := vvtest.Must(backend.For(backend.Work{}))(t), vvtest.Must(backend.ForPrediction())(t)
	if !strings.HasPrefix(backend.Name(training), "xla") || !strings.HasPrefix(backend.Name(prediction), "go") {
		t.Errorf("training on %s and prediction on %s", backend.Name(training), backend.Name(prediction))
	}
}

func TestAMissingPluginIsAnError(t *testing.T) {
	_, err := backend.For(backend.Work{Backend: "xla:abacus"})
	vvtest.Fails(t, err, "xla:abacus")
}

func TestWorkersHaveAClientEachAndStopTogether(t *testing.T) {
	vvtest.XLA(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var devices [2]compute.Backend
	failure := errors.New("the second worker failed")
	work := backend.Work{Models: 5, Backend: "xla:cpu"}
	err := work.OnWorkers(t.Context(), func(ctx context.Context, device compute.Backend, worker, workers int) error {
		devices[worker] = device
		if worker == workers-1 {
			return failure
		}
		<-ctx.Done()
		return nil
	})
	if !errors.Is(err, failure) || devices[0] == devices[1] || devices[0] != vvtest.Must(backend.For(work))(t) {
		t.Errorf("the error is %v, and the devices are %p and %p", err, devices[0], devices[1])
	}
}
