package vvlib_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// wide is CSV of 20 inputs and a target y whose noise varies.
func wide(rows int) []byte {
	rng, text := random.Stream(1, "wide"), []byte{}
	for j := range 20 {
		text = fmt.Append(text, "x", j, ",")
	}
	text = append(text, "y\n"...)
	var x [20]float64
	for range rows {
		for j := range x {
			x[j] = rng.NormFloat64()
			text = fmt.Appendf(text, "%.4f,", x[j])
		}
		text = fmt.Appendf(text, "%.4f\n", math.Sin(2*x[0])+x[1]*x[2]+0.3*math.Exp(x[3]/2)*rng.NormFloat64())
	}
	return text
}

func fitWide(b *testing.B, text []byte, steps int) *vvlib.Model {
	b.Helper()
	data := vvtest.Must(table.Read(bytes.NewReader(text), "wide"))(b)
	return vvtest.Must(vvlib.Fit(b.Context(), data, vvlib.Options{Targets: []string{"y"}, Steps: steps}))(b)
}

func BenchmarkFitAMillionRows(b *testing.B) {
	text := wide(1_000_000)
	for b.Loop() {
		b.ReportMetric(fitWide(b, text, 0).Training().Best.Score, "LL")
	}
}

func BenchmarkPredict(b *testing.B) {
	const rows = 50_000
	text := wide(rows)
	model := fitWide(b, text, 200)
	b.Run("one row", func(b *testing.B) {
		for row := [][]float64{make([]float64, 20)}; b.Loop(); {
			vvtest.Must(model.PredictSlices(row))(b)
		}
	})
	b.Run("CSV with intervals", func(b *testing.B) {
		for b.Loop() {
			reader := vvtest.Must(table.Options{}.NewReader(bytes.NewReader(text), "wide"))(b)
			vvtest.OK(b, model.WritePredictions(b.Context(), io.Discard, reader, vvlib.Output{}))
		}
		b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
	})
}
