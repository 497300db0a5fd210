package warp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/internal/warp"
)

// targets draws values of each kind, by the name that the kind should get.
var targets = map[string]func(r *rand.Rand) float64{
	"real numbers":                       (*rand.Rand).NormFloat64,
	"positive amounts":                   func(r *rand.Rand) float64 { return math.Exp(3 * r.NormFloat64()) },
	"numbers up to 0":                    func(r *rand.Rand) float64 { return -r.ExpFloat64() },
	"numbers from 0 to 1":                (*rand.Rand).Float64,
	"whole numbers":                      func(r *rand.Rand) float64 { return math.Round(30 * r.NormFloat64()) },
	"counts":                             func(r *rand.Rand) float64 { return distuv.Poisson{Lambda: 1, Src: r}.Rand() },
	"whole numbers from 0 to 1":          func(r *rand.Rand) float64 { return float64(r.IntN(2)) },
	"4 grades from 1 to 2.5":             func(r *rand.Rand) float64 { return 1 + float64(r.IntN(4))/2 },
	"positive amounts, with a heap at 0": func(r *rand.Rand) float64 { return max(0, r.NormFloat64()-1) },
	"real numbers, with a heap at 0":     func(r *rand.Rand) float64 { return float64(r.IntN(2)) * r.NormFloat64() },
	"numbers from -1 to 1, with a heap at -1 and at 1": func(r *rand.Rand) float64 {
		return max(-1, min(1, r.NormFloat64()))
	},
}

func TestEveryWarpRisesInsideItsSupportAndInvertsItself(t *testing.T) {
	for kind, draw := range targets {
		rng, y := random.Stream(1, kind), make([]float64, 500)
		for i := range y {
			y[i] = draw(rng)
		}
		tally := warp.NewTally(y)
		support := vvtest.Must(tally.Support(""))(t)
		if support.String() != kind {
			t.Errorf("%s are taken as %s", kind, support)
		}
		for _, c := range tally.Candidates(support, false) {
			t.Run(kind+"/"+c.Name, func(t *testing.T) { checkWarp(t, c.Warp, y) })
		}
	}
}

func checkWarp(t *testing.T, w *warp.Warp, seen []float64) {
	t.Helper()
	previous := math.Inf(-1)
	for z := -12.003; z < 12; z += 0.1 {
		y := w.Value(z)
		if y < previous || !w.Contains(y) {
			t.Fatalf("the warp goes from %g to %g at %g", previous, y, z)
		}
		previous = y
		cell := w.Cell(y)
		vvtest.Near(t, fmt.Sprint("z of ", y), max(cell.Low, min(cell.High, z)), z, 1e-6)
		if cell.Low == cell.High {
			const step = 1e-7
			slope := (w.Value(z+step) - w.Value(z-step)) / (2 * step)
			vvtest.Near(t, fmt.Sprint("slope at ", z), slope, cell.Slope, 1e-3*cell.Slope+1e-8)
		}
	}
	for _, y := range seen {
		if cell := w.Cell(y); !(cell.Low < cell.High) && math.IsInf(cell.Slope, 0) {
			t.Fatalf("%g was seen, and cannot occur", y)
		}
	}
}
