package backend_test

import (
	"strings"
	"testing"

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
