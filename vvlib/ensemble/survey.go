package ensemble

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/spatial"
	"github.com/vv/vv/vvlib/net"
)

const surveyScope = "survey/"

// survey measures the weights of the front on a sample of the rows.
func (d design) survey(all estimator.Sample, rng *rand.Rand) net.Weights {
	const mostRows = 10_000
	order := rng.Perm(d.Rows)
	sample, weights := all.Subset(order[:min(d.Rows, mostRows)]), net.Weights{}
	set := func(name string, values []float64, dims ...int) {
		array := net.NewArray(dims...)
		for i, v := range values {
			array.Values[i] = float32(v)
		}
		weights[surveyScope+name] = array
	}

	if d.Numbers > 0 {
		numbers := mat.DenseCopyOf(sample.X.Slice(0, sample.Shape().Rows, 0, d.Numbers))
		if d.Whiten {
			set("whitening", whitening(numbers).RawMatrix().Data, d.Numbers, d.Numbers)
		}
		if d.Bins > 0 {
			middles, slopes := quantileBins(numbers, d.Bins)
			set("middles", middles, d.Bins, d.Numbers, 1)
			set("slopes", slopes, d.Bins, d.Numbers, 1)
		}
	}

	var planes, units, steps []float64
	for target := range d.Targets {
		y := mat.Col(nil, target, sample.Y)
		plane, unit := make([]float64, d.Inputs+1), 1.0
		if d.Plane {
			plane, unit = closePlane(sample.X, y)
		}
		planes, units, steps = append(planes, plane...), append(units, unit), append(steps, repeatStep(y))
	}
	set("plane", planes, d.Targets, d.Inputs+1)
	set("unit", units, d.Targets, 1)
	set("step", steps, d.Targets, 1)

	centres := spatial.KMeans(all.Subset(order[:min(d.Rows, 2000)]).X, d.Centres, 1, rng)
	set("centres", centres.RawMatrix().Data, d.Centres, d.Inputs)
	set("reach", []float64{reach(centres, sample.X)}, 1, 1)
	return weights
}

// whitening maps rows to their principal components at unit variance. Nearly
// collinear inputs hide their differences from a network; this shows them.
func whitening(x *mat.Dense) *mat.Dense {
	const exact, ridge = 1e-11, 1e-7 // Variances that are rounding, and that float32 barely holds.
	_, n := x.Dims()
	var covariance mat.SymDense
	var eigen mat.EigenSym
	stat.CovarianceMatrix(&covariance, x, nil)
	w := mat.NewDense(n, n, nil)
	if eigen.Factorize(&covariance, true) {
		variances, directions := eigen.RawValues(), eigen.RawQ()
		w.Apply(func(i, j int, _ float64) float64 {
			if variances[i] < exact {
				return 0
			}
			return directions.At(j, i) / math.Sqrt(variances[i]+ridge)
		}, w)
	}
	return w
}

// quantileBins returns the middle and the inverse width of each bin, [bins, columns].
// A bin of no width has a slope of 0, and so no effect.
func quantileBins(x *mat.Dense, bins int) (middles, slopes []float64) {
	_, n := x.Dims()
	middles, slopes = make([]float64, bins*n), make([]float64, bins*n)
	for j := range n {
		sorted := mat.Col(nil, j, x)
		slices.Sort(sorted)
		edge := func(b int) float64 { return sorted[b*(len(sorted)-1)/bins] }
		for b := range bins {
			if low, high := edge(b), edge(b+1); high-low > 1e-6 {
				middles[b*n+j], slopes[b*n+j] = (low+high)/2, 1/(high-low)
			}
		}
	}
	return middles, slopes
}

// closePlane returns the least-squares plane, with its offset last, and the std
// of its residual. If that is above a tenth of y's, it returns no plane and 1.
func closePlane(x *mat.Dense, y []float64) (plane []float64, unit float64) {
	rows, inputs := x.Dims()
	none := make([]float64, inputs+1)
	if rows < 10*inputs || inputs > 256 {
		return none, 1
	}
	var padded mat.Dense
	padded.Augment(x, mat.NewVecDense(rows, slices.Repeat([]float64{1}, rows)))
	var gram mat.SymDense
	gram.SymOuterK(1, padded.T())
	for i := range inputs + 1 { // A hair of ridge, for constant and repeated columns.
		gram.SetSym(i, i, gram.At(i, i)+1e-7*float64(rows))
	}
	var moments, solution, fitted mat.VecDense
	var factor mat.Cholesky
	if moments.MulVec(padded.T(), mat.NewVecDense(rows, y)); !factor.Factorize(&gram) || factor.SolveVecTo(&solution, &moments) != nil {
		return none, 1
	}
	fitted.MulVec(&padded, &solution)
	if unit = floats.Distance(fitted.RawVector().Data, y, 2) / math.Sqrt(float64(rows-inputs-1)); !(unit < 0.1) {
		return none, 1
	}
	return solution.RawVector().Data, max(unit, 1e-4)
}

// repeatStep is the gap to the next value that a typical row has, if its own value repeats.
func repeatStep(y []float64) float64 {
	sorted, gaps := slices.Sorted(slices.Values(y)), make([]float64, len(y))
	for first, end := 0, 0; first < len(y); first = end {
		for end < len(y) && sorted[end] == sorted[first] {
			end++
		}
		gap := math.MaxFloat32
		if first > 0 {
			gap = sorted[first] - sorted[first-1]
		}
		if end < len(y) {
			gap = min(gap, sorted[end]-sorted[first])
		}
		for i := first; i < end && end-first > 1; i++ {
			gaps[i] = gap
		}
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// reach is a little beyond the distance to the nearest centre of nearly every row.
func reach(centres, x *mat.Dense) float64 {
	distances := spatial.Distances(centres, x)
	slices.Sort(distances)
	return 1.25 * stat.Quantile(0.997, stat.Empirical, distances, nil)
}
