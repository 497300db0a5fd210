package dataset

import (
	"math"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/table"
)

// Toy draws the paper's toy problem: columns x, uniform on [0, 10], and y,
// Normal with mean ToyMean(x) and standard deviation ToyStd(x).
func Toy(rows int, seed uint64) *table.Table {
	rng := random.Stream(seed, "toy")
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range rows {
		x[i] = 10 * rng.Float64()
		y[i] = ToyMean(x[i]) + ToyStd(x[i])*rng.NormFloat64()
	}
	columns := []table.Column{{Name: "x", Numbers: x}, {Name: "y", Numbers: y}}
	return &table.Table{Source: "toy", HasHeader: true, Columns: columns}
}

// ToyMean is x sin x.
func ToyMean(x float64) float64 { return x * math.Sin(x) }

// ToyStd is 0.3·|1 + x|.
func ToyStd(x float64) float64 { return 0.3 * math.Abs(1+x) }
