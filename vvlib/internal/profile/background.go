package profile

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/random"
)

// MaxBackground is the most rows that Background gives.
const MaxBackground = 64

// A blend takes each cell from one of a few similar rows, which are found in a pool of random rows.
const blendedRows, poolRows = 4, 1000

// blend makes rows that resemble real ones, and are not. The given rows are in random order.
func blend(histograms []Histogram, inputs [][]float64, rows []int, rng *rand.Rand) [][]byte {
	pool := rows[:min(len(rows), poolRows)]
	places := make([][]float64, len(pool)) // [pool row][input], the share of rows up to the cell.
	for i := range places {
		places[i] = make([]float64, len(inputs))
	}
	for input, h := range histograms {
		shares := h.shares()
		upTo := floats.CumSum(shares, shares)
		for i, row := range pool {
			places[i][input] = upTo[h.bin(inputs[input][row])]
		}
	}

	blends := make([][]byte, MaxBackground)
	for b := range blends {
		centre := places[b%len(pool)]
		distances := xslices.Map(places, func(place []float64) float64 { return floats.Distance(place, centre, 1) })
		nearest := make([]int, len(pool))
		floats.ArgsortStable(distances, nearest)
		nearest = nearest[:min(len(nearest), blendedRows)]

		blends[b] = make([]byte, len(inputs))
		for turn, input := range rng.Perm(len(inputs)) {
			donor := pool[nearest[turn%len(nearest)]]
			blends[b][input] = byte(histograms[input].bin(inputs[input][donor]))
		}
	}
	return blends
}

// Background returns n typical rows, [row][input], for n up to MaxBackground.
//
// They are a Latin hypercube: each input takes one value from each nth of its training
// distribution, so even a few rows have nearly the right averages. The values are dealt
// in the order of the blends' cells, which keeps the dependence between inputs (Iman and Conover, 1982).
func (p *Profile) Background(n int) [][]float64 {
	background := make([][]float64, n)
	for row := range background {
		background[row] = make([]float64, len(p.Inputs))
	}
	rng := random.Stream(0, "background")
	for input, h := range p.Inputs {
		order := rng.Perm(n) // Breaks ties at random.
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p.Blends[a][input], p.Blends[b][input]) })
		for stratum, row := range order {
			background[row][input] = h.typical(float64(stratum)/float64(n), float64(stratum+1)/float64(n))
		}
	}
	return background
}

// typical stands for the cells between two levels of the distribution. It is the one nearest to
// their mean, and so a value that the column has had, or NaN if most of them are missing.
func (h Histogram) typical(fromLevel, toLevel float64) float64 {
	const points = 16
	var cells []float64
	for i := range points {
		cell := h.quantile(fromLevel + (toLevel-fromLevel)*(float64(i)+0.5)/points)
		if !math.IsNaN(cell) {
			cells = append(cells, cell)
		}
	}
	if 2*len(cells) < points {
		return math.NaN()
	}
	return cells[floats.NearestIdx(cells, stat.Mean(cells, nil))]
}
