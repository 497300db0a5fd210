package vvlib

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/spreadsheet"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// MaxSamples is the most draws that Output may ask for.
const MaxSamples = 100_000

// Output chooses the columns of WritePredictions. For a target y they are y_mean,
// y_std, y_lower and y_upper, then y_q0.1 and so on, then y_sample1 and so on.
type Output struct {
	Level     float64 // The share between y_lower and y_upper; 0 means 0.9.
	Quantiles []float64
	Samples   int
	Seed      uint64 // Of the samples.
}

// WritePredictions writes CSV with a row for each row that it reads, in constant memory.
func (m *Model) WritePredictions(ctx context.Context, to io.Writer, from *table.Reader, output Output) error {
	output.Level = cmp.Or(output.Level, 0.9)
	if err := output.validate(); err != nil {
		return err
	}
	writer, rng := csv.NewWriter(to), random.Stream(output.Seed, "samples")
	header := output.header(m.Targets())
	var cells []string
	for ctx.Err() == nil {
		block, err := from.Next(blockRows)
		if err != nil {
			return err
		}
		// Nothing is written until the first block is known to be sound.
		predictions, err := m.Predict(block)
		if err == nil && header != nil {
			err, header = writer.Write(header), nil
		}
		for i := 0; err == nil && i < len(predictions); i++ {
			cells = output.appendCells(cells[:0], predictions[i], rng)
			err = writer.Write(cells)
		}
		if writer.Flush(); err != nil || block.Len() < blockRows {
			return cmp.Or(err, writer.Error())
		}
	}
	return context.Cause(ctx)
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

func (o Output) header(targets []string) []string {
	var header []string
	for _, y := range targets {
		header = append(header, y+"_mean", y+"_std", y+"_lower", y+"_upper")
		for _, p := range o.Quantiles {
			header = append(header, y+"_q"+strconv.FormatFloat(p, 'f', -1, 64))
		}
		for i := range o.Samples {
			header = append(header, fmt.Sprint(y, "_sample", i+1))
		}
	}
	return xslices.Map(header, spreadsheet.Text)
}

func (o Output) appendCells(cells []string, row []predictive.Distribution, rng *rand.Rand) []string {
	add := func(values ...float64) {
		for _, v := range values {
			cells = append(cells, strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
	for _, d := range row {
		add(d.Mean(), math.Sqrt(d.Variance()))
		add(predictive.Interval(d, o.Level))
		for _, p := range o.Quantiles {
			add(d.Quantile(p))
		}
		for range o.Samples {
			add(d.Sample(rng))
		}
	}
	return cells
}
