package vvlib

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/results"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// mostSamples is the most draws that Output may ask for.
const mostSamples = 100_000

// Output chooses the columns of WritePredictions. After those of Keep, a target y has y_mean,
// y_std, y_lower and y_upper, then an ensemble's y_noise_std and y_model_std, then those below.
type Output struct {
	// Keep names columns of the table, such as an id, to copy as they were written.
	Keep []string
	// Level is the share of the distribution between y_lower and y_upper; 0 means 0.9.
	Level float64
	// Quantiles adds a column for each, such as y_q0.1.
	Quantiles []float64
	// Above adds a column for each threshold: y_above40 is the probability that y > 40.
	Above []float64
	// Samples adds that many random draws, at most 100,000, as y_sample1 and so on. They follow from Seed.
	Samples int
	Seed    uint64
	// Surprised, if not nil, is told of each Surprise once all rows are written.
	Surprised func(Surprise)
}

// WritePredictions writes CSV with a row for each row that it reads, in constant memory.
func (m *Model) WritePredictions(ctx context.Context, to io.Writer, from *table.Reader, output Output) error {
	s, err := m.predictionStream(output, results.CSV{}, m.predictRows)
	if err != nil {
		return err
	}
	return s.run(ctx, to, from)
}

// predictFunc is Model.predictRows, or what gives the same.
type predictFunc func(t *table.Table, inputs encode.Values, first, end int) (predictions, error)

func (m *Model) predictionStream(o Output, encoder results.Encoder, predict predictFunc) (stream, error) {
	o, err := o.completed()
	if err != nil {
		return stream{}, err
	}
	s := stream{
		model: m, encoder: encoder, keep: o.Keep, names: o.names(m),
		blockRows: blockRows, chunkRows: chunkRows, surprised: o.Surprised,
	}
	s.values = func(block inputBlock, first, end int) ([][]float64, error) {
		rows, err := predict(block.Table, block.inputs, first, end)
		values := make([][]float64, len(rows))
		for i, row := range rows {
			values[i] = o.appendValues(make([]float64, 0, len(s.names)), row, block.start+first+i)
		}
		return values, err
	}
	return s, nil
}

// completed fills in the defaults, and checks the settings.
func (o Output) completed() (Output, error) {
	o.Level = cmp.Or(o.Level, 0.9)
	for _, p := range append([]float64{o.Level}, o.Quantiles...) {
		if !(0 < p && p < 1) {
			return o, fmt.Errorf("a level or quantile must lie between 0 and 1, as 0.9 does; %g does not", p)
		}
	}
	for _, threshold := range o.Above {
		if math.IsNaN(threshold) || math.IsInf(threshold, 0) {
			return o, fmt.Errorf("a threshold must be a finite number, not %g", threshold)
		}
	}
	if o.Samples < 0 || o.Samples > mostSamples {
		return o, fmt.Errorf("the number of samples must be from 0 to %d, not %d", mostSamples, o.Samples)
	}
	return o, nil
}

// names are those of the values that appendValues gives.
func (o Output) names(m *Model) (names []string) {
	for _, y := range m.Targets() {
		names = append(names, y+"_mean", y+"_std", y+"_lower", y+"_upper")
		if m.decomposes() {
			names = append(names, y+"_noise_std", y+"_model_std")
		}
		for _, p := range o.Quantiles {
			names = append(names, y+"_q"+strconv.FormatFloat(p, 'f', -1, 64))
		}
		for _, threshold := range o.Above {
			names = append(names, y+"_above"+strconv.FormatFloat(threshold, 'f', -1, 64))
		}
		for i := range o.Samples {
			names = append(names, fmt.Sprint(y, "_sample", i+1))
		}
	}
	return names
}

// appendValues adds those of one row. Its number in the table decides its samples.
func (o Output) appendValues(values []float64, row []predictive.Distribution, number int) []float64 {
	var rng *rand.Rand
	if o.Samples > 0 {
		rng = random.Stream(o.Seed, fmt.Sprint("samples of row ", number))
	}
	for _, d := range row {
		lower, upper := predictive.Interval(d, o.Level)
		values = append(values, d.Mean(), math.Sqrt(d.Variance()), lower, upper)
		if e, ok := d.(predictive.Ensemble); ok {
			values = append(values, e.NoiseStd(), e.ModelStd())
		}
		for _, p := range o.Quantiles {
			values = append(values, d.Quantile(p))
		}
		for _, threshold := range o.Above {
			values = append(values, 1-d.CDF(threshold))
		}
		for range o.Samples {
			values = append(values, d.Sample(rng))
		}
	}
	return values
}
