package shapley_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/shapley"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// explain returns the base and the contributions of a function with one output.
func explain(t *testing.T, f func(x []float64) float64, background [][]float64, row []float64) (float64, []float64) {
	t.Helper()
	onPoints := func(points [][]float64) (outputs [][]float64, _ error) {
		for p := range points[0] {
			x := make([]float64, len(points))
			for i := range x {
				x[i] = points[i][p]
			}
			outputs = append(outputs, []float64{f(x)})
		}
		return outputs, nil
	}
	e := vvtest.Must(shapley.New(onPoints, background))(t)
	outputs, contributions, err := e.Explain(row)
	vvtest.OK(t, err)
	vvtest.Near(t, "output", outputs[0], f(row), 0)
	return e.Base[0], contributions[0]
}

func TestTermsOfOneOrTwoInputsAreExact(t *testing.T) {
	f := func(x []float64) float64 { return 3*x[0] + x[1]*x[2] }
	base, got := explain(t, f, [][]float64{{0, 1, 2, 7}, {2, -1, 4, 8}}, []float64{5, 3, 6, 9})
	// From a background row b, the first input of x·y gets (x − bx)(y + by)/2.
	for i, want := range []float64{3 * (5 - 1), (2*8 + 4*10) / 4.0, (4*4 + 2*2) / 4.0, 0} {
		vvtest.Near(t, fmt.Sprint("contribution ", i), got[i], want, 1e-12)
	}
	vvtest.Near(t, "base", base, (2+2)/2.0, 1e-12)
}

func TestAProductOfThreeIsSharedEvenly(t *testing.T) {
	background := make([][]float64, 200)
	for i := range background {
		background[i] = []float64{0, 0, 0}
	}
	_, got := explain(t, func(x []float64) float64 { return x[0] * x[1] * x[2] }, background, []float64{1, 2, 3})
	for i := range got {
		vvtest.Near(t, fmt.Sprint("contribution ", i), got[i], 2, 0.4) // Four standard errors.
	}
}

func TestContributionsAddUpOverManyBatches(t *testing.T) {
	rng := random.Stream(1, "rows")
	rows := make([][]float64, 4)
	for i := range rows {
		rows[i] = []float64{math.NaN(), 1} // Cells that are the same everywhere.
		for range 300 {
			rows[i] = append(rows[i], rng.NormFloat64())
		}
	}
	f := func(x []float64) float64 {
		value := 0.0
		for _, cell := range x[1:] {
			value = math.Sin(value) + cell
		}
		return value
	}
	total, got := explain(t, f, rows[1:], rows[0])
	for _, contribution := range got {
		total += contribution
	}
	vvtest.Near(t, "base and contributions", total, f(rows[0]), 1e-10)
	vvtest.Near(t, "contribution of equal cells", math.Abs(got[0])+math.Abs(got[1]), 0, 0)
}

func TestChooseTakesTheBackgroundWithTheRightBase(t *testing.T) {
	product := func(points [][]float64) (outputs [][]float64, _ error) {
		for p := range points[0] {
			outputs = append(outputs, []float64{points[0][p] * points[1][p], 7})
		}
		return outputs, nil
	}
	together, opposed := [][]float64{{-1, -1}, {1, 1}}, [][]float64{{-1, 1}, {1, -1}}
	large := [][]float64{{-1, 1}, {1, -1}, {-2, 1}, {1, 0}}
	chosen := vvtest.Must(shapley.Choose(product, [][][]float64{together, opposed}, large))(t)
	vvtest.Near(t, "first row's product", chosen[0][0]*chosen[0][1], -1, 0)
}
