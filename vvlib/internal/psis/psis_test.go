package psis_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/internal/psis"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// arviz.json holds log weights, with what psislw of ArviZ 0.23.4 makes of them.
func TestSmoothingAgreesWithArviZ(t *testing.T) {
	var cases []struct {
		Name                     string
		K, Largest, SumOfSquares float64
		LogWeights               []float64
	}
	vvtest.OK(t, json.Unmarshal(vvtest.Must(os.ReadFile("testdata/arviz.json"))(t), &cases))
	if len(cases) == 0 {
		t.Fatal("there are no stored weights")
	}
	for _, c := range cases {
		weights, k := psis.Smooth(c.LogWeights)
		vvtest.Near(t, "k, "+c.Name, k, c.K, 1e-9)
		vvtest.Near(t, "largest weight, "+c.Name, floats.Max(weights), c.Largest, 1e-9)
		vvtest.Near(t, "sum of squares, "+c.Name, floats.Dot(weights, weights), c.SumOfSquares, 1e-9)
	}
}

func TestWeightsWithNoTail(t *testing.T) {
	for n, want := range map[int]float64{1: math.Inf(1), 10: math.Inf(1), 100: 0} {
		weights, k := psis.Smooth(make([]float64, n))
		vvtest.Near(t, "k", k, want, 0)
		vvtest.Near(t, "a weight", weights[0], 1/float64(n), 1e-12)
	}
}

func TestResamplingPicksEachDrawByItsWeight(t *testing.T) {
	weights, counts := []float64{0.105, 0, 0.6, 0.295}, make([]float64, 4)
	for _, pick := range psis.Resample(weights, 100, random.Stream(1, "picks")) {
		counts[pick]++
	}
	for i, weight := range weights {
		vvtest.Near(t, "count", counts[i], 100*weight, 0.51)
	}
}
