package vvlib_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/report"
	"github.com/vv/vv/vvlib/table"
)

// BenchmarkUsing is the library's side of bench/using.py. Only predictions include reading the table.
func BenchmarkUsing(b *testing.B) {
	model := fitWide(b, wide(10_000), 0)
	for _, rows := range []int{100, 1000, 100_000} {
		text := wide(rows)
		data := vvtest.Must(table.Read(bytes.NewReader(text), "wide"))(b)
		inputs := vvtest.Must(table.New("wide", data.Columns[:len(data.Columns)-1]...))(b)
		run := func(name string, large int, work func(b *testing.B)) {
			if rows == 100 || rows == large {
				b.Run(fmt.Sprint(name, "/", rows), func(b *testing.B) {
					for b.Loop() {
						work(b)
					}
				})
			}
		}
		run("predict", 100_000, func(b *testing.B) {
			reader := vvtest.Must(model.TableOptions().NewReader(bytes.NewReader(text), "wide"))(b)
			output := vvlib.Output{Keep: []string{"x1"}, Above: []float64{1}}
			vvtest.OK(b, model.WritePredictions(b.Context(), io.Discard, reader, output))
		})
		run("check", 100_000, func(b *testing.B) { vvtest.Must(model.Judge(b.Context(), data))(b) })
		run("page", 100_000, func(b *testing.B) {
			j := vvtest.Must(model.Judge(b.Context(), data))(b)
			vvtest.OK(b, j.Diagnose(b.Context()))
			vvtest.OK(b, report.ForJudgement(model, j).Render(io.Discard, "html"))
		})
		run("drift", 100_000, func(b *testing.B) { vvtest.Must(model.Judge(b.Context(), inputs))(b) })
		run("explain", 1000, func(b *testing.B) { vvtest.Must(model.Explain(b.Context(), data, vvlib.ExplainOptions{}))(b) })
	}

	b.Run("serve/1", func(b *testing.B) {
		const clientsOfCore = 32
		handler, body := vvtest.Must(model.Handler(vvlib.Output{}))(b), string(wide(1))
		b.SetParallelism(clientsOfCore)
		b.ReportAllocs()
		b.RunParallel(func(requests *testing.PB) {
			for requests.Next() {
				if answer := ask(handler, "POST", "/predict", "text/csv", body); answer.Code != http.StatusOK {
					b.Error(answer.Body)
				}
			}
		})
	})
}
