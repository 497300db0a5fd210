package vvlib

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/spreadsheet"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// MaxSamples is the most draws that Output may ask for.
const MaxSamples = 100_000

// Output chooses the columns of WritePredictions. For a target y they are y_mean,
// y_std, y_lower and y_upper, then an ensemble's y_noise_std and y_model_std, then
// y_q0.1 and so on, then y_sample1 and so on.
type Output struct {
	Level     float64 // The share between y_lower and y_upper; 0 means 0.9.
	Quantiles []float64
	Samples   int
	Seed      uint64 // Of the samples.
	// Surprised, if not nil, is told of each Surprise once all rows are written.
	Surprised func(Surprise)
}

// WritePredictions writes CSV with a row for each row that it reads, in constant memory.
func (m *Model) WritePredictions(ctx context.Context, to io.Writer, from *table.Reader, output Output) error {
	output.Level = cmp.Or(output.Level, 0.9)
	if err := output.validate(); err != nil {
		return err
	}
	w := predictionWriter{Output: output, model: m, to: to}
	// A block's text is held in memory, and each sample is a cell of it.
	rows := max(1, min(blockRows, 1<<20/(len(m.Targets())*(1+output.Samples+len(output.Quantiles)))))
	block, err := from.Next(rows)
	for err == nil && block.Len() == rows {
		written, full := make(chan error), block
		go func() { written <- w.write(full) }() // While the next block is read.
		block, err = from.Next(rows)
		err = cmp.Or(<-written, context.Cause(ctx), err)
	}
	if err == nil {
		err = w.write(block)
	}
	for i := 0; err == nil && output.Surprised != nil && i < len(w.surprises); i++ {
		output.Surprised(w.surprises[i])
	}
	return err
}

type predictionWriter struct {
	Output
	model     *Model
	to        io.Writer
	written   int
	surprises []Surprise
}

// write writes nothing until the block is known to be sound.
func (w *predictionWriter) write(block *table.Table) error {
	predictions, err := w.model.Predict(block)
	if err != nil {
		return err
	}
	surprises, err := w.model.Surprises(block)
	if w.surprises = mergeSurprises(w.surprises, surprises); err == nil && w.written == 0 {
		err = csv.NewWriter(w.to).WriteAll([][]string{w.header(w.model)})
	}
	chunks := make([][]byte, (len(predictions)+chunkRows-1)/chunkRows)
	err = cmp.Or(err, parallel.Chunks(len(predictions), chunkRows, func(first, end int) error {
		var text []byte
		for i := first; i < end; i++ {
			text = w.appendRow(text, predictions[i], w.written+i)
		}
		chunks[first/chunkRows] = text
		return nil
	}))
	if w.written += len(predictions); err == nil {
		_, err = w.to.Write(slices.Concat(chunks...))
	}
	return err
}

func (o Output) validate() error {
	for _, p := range append([]float64{o.Level}, o.Quantiles...) {
		if !(0 < p && p < 1) {
			return fmt.Errorf("a level or quantile must lie between 0 and 1, as 0.9 does; %g does not", p)
		}
	}
	if o.Samples < 0 || o.Samples > MaxSamples {
		return fmt.Errorf("the number of samples must be from 0 to %d, not %d", MaxSamples, o.Samples)
	}
	return nil
}

func (o Output) header(m *Model) []string {
	var header []string
	for _, y := range m.Targets() {
		header = append(header, y+"_mean", y+"_std", y+"_lower", y+"_upper")
		if m.decomposes() {
			header = append(header, y+"_noise_std", y+"_model_std")
		}
		for _, p := range o.Quantiles {
			header = append(header, y+"_q"+strconv.FormatFloat(p, 'f', -1, 64))
		}
		for i := range o.Samples {
			header = append(header, fmt.Sprint(y, "_sample", i+1))
		}
	}
	return xslices.Map(header, spreadsheet.Text)
}

func (o Output) appendRow(text []byte, row []predictive.Distribution, number int) []byte {
	add := func(values ...float64) {
		for _, v := range values {
			text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ',')
		}
	}
	var rng *rand.Rand
	if o.Samples > 0 {
		rng = random.Stream(o.Seed, fmt.Sprint("samples of row ", number))
	}
	for _, d := range row {
		add(d.Mean(), math.Sqrt(d.Variance()))
		add(predictive.Interval(d, o.Level))
		if e, ok := d.(predictive.Ensemble); ok {
			add(e.NoiseStd(), e.ModelStd())
		}
		for _, p := range o.Quantiles {
			add(d.Quantile(p))
		}
		for range o.Samples {
			add(d.Sample(rng))
		}
	}
	text[len(text)-1] = '\n'
	return text
}
