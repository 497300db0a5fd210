package trend

import (
	"math"
	"testing"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// A level that wanders by q settles at a gain of (√(q² + 4q) − q)/2, which is that of exponential smoothing.
func TestTheFilterSettlesAtTheKnownGain(t *testing.T) {
	cells := make([]cell, 500)
	for i := range cells {
		cells[i] = cell{gap: float64(min(i, 1)), weight: 1}
	}
	for _, q := range []float64{0.01, 1, 30} {
		last := Dynamics{Wander: q, Fade: 1}.gains(cells, 1)[len(cells)-1]
		vvtest.Near(t, "gain", last.level, (math.Sqrt(q*q+4*q)-q)/2, 1e-9)
	}
}

// Plain least squares finds an effect of one random walk on another, however long they are.
func TestAnInputThatOnlyWandersGetsNoCredit(t *testing.T) {
	const steps = 600
	rng := random.Stream(1, "walks")
	rows := Rows{Series: make([]int32, steps), SeriesCount: 1, Inputs: make([][]float64, 2)}
	var level, stranger float64
	for step := range steps {
		level += rng.NormFloat64()
		stranger += rng.NormFloat64()
		cause := rng.NormFloat64()
		rows.Times = append(rows.Times, float64(step))
		rows.Inputs[0], rows.Inputs[1] = append(rows.Inputs[0], cause), append(rows.Inputs[1], stranger)
		rows.Y = append(rows.Y, level+2*cause+0.3*rng.NormFloat64())
	}
	m := vvtest.Must(Fit(t.Context(), rows))(t)
	at := func(cause, stranger float64) float64 { return m.At(steps, 0, []float64{cause, stranger}).Mean }
	vvtest.Near(t, "effect of the cause", at(1, 0)-at(0, 0), 2, 0.2)
	vvtest.Near(t, "effect of the stranger", at(0, 1)-at(0, 0), 0, 0.15)
	vvtest.Near(t, "next level", at(0, stranger), level, 1.5)
}
