package bench_test

import (
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/vv/vv/vvlib/internal/bench"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func TestStepTrainsAModelOnEveryCore(t *testing.T) {
	options := bench.Options{Targets: 2, Duration: 50 * time.Millisecond}
	r := vvtest.Must(options.Step(t.Context(), "Standard"))(t)
	timed := r.MsPerModelStep > 0 && !math.IsInf(r.MsPerModelStep, 0)
	if r.Name != "standard" || r.Features != 13 || r.Targets != 2 || r.Models != runtime.GOMAXPROCS(0) || !timed {
		t.Errorf("got %+v", r)
	}
	_, err := options.Step(t.Context(), "vea")
	vvtest.Fails(t, err, "unknown method")
}
