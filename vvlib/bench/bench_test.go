package bench_test

import (
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/vv/vv/vvlib/bench"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func TestStepTrainsAModelOnEveryCore(t *testing.T) {
	r := vvtest.Must(bench.Step(t.Context(), "Standard", bench.Options{Targets: 2, Duration: 50 * time.Millisecond}))(t)
	if r.Name != "standard" || r.Features != 13 || r.Targets != 2 || r.Models != runtime.GOMAXPROCS(0) || !(r.MsPerModelStep > 0) || math.IsInf(r.MsPerModelStep, 0) {
		t.Errorf("got %+v", r)
	}
	_, err := bench.Step(t.Context(), "vea", bench.Options{})
	vvtest.Fails(t, err, "unknown method")
}
