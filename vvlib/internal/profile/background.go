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

// MaxBackground is the number of blends, and the most rows of a background.
const MaxBackground = 256

const (
	// blendedRows is the number of similar rows from which a blend takes its cells.
	blendedRows = 4
	// They are found in a pool of random rows. A wide table has a smaller one, of about poolCells.
	leastPool, mostPool, poolCells = 100, 1000, 500_000
)

// blend makes rows that resemble real ones, and are not. The given rows are in random order.
func blend(histograms []Histogram, inputs [][]float64, rows []int, rng *rand.Rand) [][]byte {
	pool := rows[:min(len(rows), mostPool, max(leastPool, poolCells/len(inputs)))]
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
		nearest := make([]int, min(len(pool), blendedRows))
		for i := range nearest {
			nearest[i] = floats.MinIdx(distances)
			distances[nearest[i]] = math.Inf(1)
		}

		blends[b] = make([]byte, len(inputs))
		for turn, input := range rng.Perm(len(inputs)) {
			donor := pool[nearest[turn%len(nearest)]]
			blends[b][input] = byte(histograms[input].bin(inputs[input][donor]))
		}
	}
	return blends
}

// Backgrounds returns that many sets of n typical rows, [set][row][input], for n up to MaxBackground.
//
// Each is a Latin hypercube: an input takes one value from each nth of its training
// distribution, so even a few rows have nearly the right averages. The values are dealt in
// the order of some blends' cells, which keeps the dependence between inputs (Iman and Conover, 1982).
func (p *Profile) Backgrounds(sets, n int) [][][]float64 {
	strata := xslices.Map(p.Inputs, func(h Histogram) []float64 { return h.strata(n) })
	rng := random.Stream(0, "backgrounds")
	backgrounds := make([][][]float64, sets)
	for set := range backgrounds {
		var blends [][]byte
		for _, b := range rng.Perm(len(p.Blends))[:n] {
			blends = append(blends, p.Blends[b])
			backgrounds[set] = append(backgrounds[set], make([]float64, len(p.Inputs)))
		}
		for input := range p.Inputs {
			order := rng.Perm(n) // Breaks ties at random.
			slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(blends[a][input], blends[b][input]) })
			for stratum, row := range order {
				backgrounds[set][row][input] = strata[input][stratum]
			}
		}
	}
	return backgrounds
}

// strata has a typical value for each nth of the distribution, in ascending order.
func (h Histogram) strata(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = h.typical(float64(i)/float64(n), float64(i+1)/float64(n))
	}
	return values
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
