package ensemble

import (
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/net"
)

func arrayOf(values []float64, dims ...int) net.Array {
	return net.Array{Dims: dims, Values: xslices.Map(values, func(v float64) float32 { return float32(v) })}
}

// owners gives the input that each feature comes from.
func (f *fitting) owners() (owners []int) {
	for _, count := range []func(*encode.Column) int{(*encode.Column).Numbers, (*encode.Column).Flags} {
		for _, input := range f.Used {
			owners = append(owners, slices.Repeat([]int{input}, count(&f.task.Schema.Inputs[input]))...)
		}
	}
	return owners
}

// hidden reports a feature that no network may see: the value of an input that moves with time.
// The place of a date in its cycles, which follows its value, stays.
func (f *fitting) hidden(owners []int, feature int) bool {
	isValue := feature == slices.Index(owners, owners[feature])
	return isValue && f.Forecast.drifts(owners[feature])
}

// measureFront measures the weights of the front. They describe the inputs alone.
func (f *fitting) measureFront() {
	const mostWhitened, leastRowsEach = 32, 100
	columns := f.usedColumns(f.task.Schema)
	n := columns.Numbers()
	if n == 0 {
		return
	}
	// Flags are left out, since they may be many and are not measured.
	isCategory := func(input int) bool { return f.task.Schema.Inputs[input].Kind == encode.Category }
	numeric := slices.DeleteFunc(slices.Clone(f.Used), isCategory)
	encoded := encode.Columns(encode.Pick(f.task.Schema.Inputs, numeric)).Encode(encode.Pick(f.look.values, numeric))
	numbers := encoded.Slice(0, len(f.look.rows), 0, n)

	f.Whitened = f.Settings.Whiten && f.Forecast == nil && n <= mostWhitened && len(f.task.Training) >= leastRowsEach*n
	if f.Whitened {
		f.weights[surveyScope+"whitening"] = arrayOf(whitening(numbers).RawMatrix().Data, n, n)
	}
	f.measureCodes(numbers)
}

// whitening maps rows to their principal components at unit variance. Nearly
// collinear inputs hide their differences from a network; this shows them.
func whitening(x mat.Matrix) *mat.Dense {
	const exact, ridge = 1e-11, 1e-7 // Variances that are rounding, and that float32 barely holds.
	_, n := x.Dims()
	var covariance mat.SymDense
	var eigen mat.EigenSym
	stat.CovarianceMatrix(&covariance, x, nil)
	w := mat.NewDense(n, n, nil)
	if !eigen.Factorize(&covariance, true) {
		return w
	}
	variances, directions := eigen.RawValues(), eigen.RawQ()
	w.Apply(func(component, number int, _ float64) float64 {
		if variances[component] < exact {
			return 0
		}
		return directions.At(number, component) / math.Sqrt(variances[component]+ridge)
	}, w)
	return w
}

// bin is a stretch of one number between two of its quantiles.
type bin struct {
	number    int
	low, high float64
}

// measureCodes cuts each number into quantile bins, fewer of them where there are many numbers.
func (f *fitting) measureCodes(numbers mat.Matrix) {
	const mostCodes = 360
	const doubtfulShare = 4 // An input that shows no effect gets one bin for this many of another's.
	_, n := numbers.Dims()
	owners := f.owners()
	sorted := make([][]float64, n)
	for number := range sorted {
		sorted[number] = mat.Col(nil, number, numbers)
		slices.Sort(sorted[number])
	}

	var bins []bin
	for each := min(f.Settings.Bins, max(16, len(f.task.Training)/100)); each >= 2; each = each * 3 / 4 {
		for number := range n {
			count := each
			if f.evidence[owners[number]] <= 1 {
				count /= doubtfulShare
			}
			if !f.hidden(owners, number) {
				bins = append(bins, quantileBins(number, sorted[number], count)...)
			}
		}
		if len(bins) <= mostCodes {
			break
		}
		bins = nil
	}

	var middles, slopes []float64
	for _, b := range bins {
		f.Codes = append(f.Codes, b.number)
		middles = append(middles, (b.low+b.high)/2)
		slopes = append(slopes, f.Settings.CodeScale/(b.high-b.low))
	}
	if len(bins) > 0 {
		f.weights[surveyScope+"middles"] = arrayOf(middles, len(bins), 1)
		f.weights[surveyScope+"slopes"] = arrayOf(slopes, len(bins), 1)
	}
}

// quantileBins leaves out the bins of no width. One bin alone would only repeat its number.
func quantileBins(number int, sorted []float64, count int) (bins []bin) {
	const rounding = 1e-6
	edge := func(b int) float64 { return sorted[b*(len(sorted)-1)/count] }
	for b := range count {
		if edge(b+1)-edge(b) > rounding {
			bins = append(bins, bin{number, edge(b), edge(b + 1)})
		}
	}
	if len(bins) == 1 {
		return nil
	}
	return bins
}

// repeatStep is the gap to the next value that a typical row has, if its own value repeats.
func repeatStep(z []float64) float64 {
	if len(z) == 0 {
		return 0
	}
	sorted, gaps := slices.Sorted(slices.Values(z)), make([]float64, len(z))
	for first, end := 0, 0; first < len(z); first = end {
		for end < len(z) && sorted[end] == sorted[first] {
			end++
		}
		gap := math.MaxFloat32
		if first > 0 {
			gap = sorted[first] - sorted[first-1]
		}
		if end < len(z) {
			gap = min(gap, sorted[end]-sorted[first])
		}
		for i := first; i < end && end-first > 1 && end-first < len(z); i++ {
			gaps[i] = gap
		}
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}
