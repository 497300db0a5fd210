package table_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// FuzzRead also takes content that begins as a sheet's XML does, and puts it in a workbook whose checksums are sound.
func FuzzRead(f *testing.F) {
	const sheetPart, sheetStart = "xl/worksheets/sheet1.xml", "<?xml"
	book := workbook(f, func(book *excelize.File) { vvtest.OK(f, book.MergeCell(firstSheet, "A2", "B3")) },
		[]any{"a", "b", "c"}, []any{1.5, nil, true}, []any{nil, nil, time.Unix(1e9, 0).UTC()})
	withParts(f, book, func(name, content string) string {
		if name == sheetPart {
			f.Add([]byte(content))
		}
		return content
	})
	f.Add(vvtest.Must(os.ReadFile(typesParquet))(f))
	for _, seed := range []string{
		typesCSV, "t\n\n1;2,5\n3;4\n", "\"", " 1  2\n", ",,\n,a\n", "a b\nx 1 2\n", "0,1,2\n1.5,2,3\n",
		"a;b\n($1,250.5);4/3/25 9:30 PM\n-;25/3/25\n5 kg;12%\nTotal;1.234\n", `[{"a":1,"b":"x"},{"c":[null]}]`,
		gzipped(f, "a,b\n1,2\n"),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		text := string(content)
		if strings.HasPrefix(text, sheetStart) {
			text = withParts(t, book, func(name, sound string) string {
				if name == sheetPart {
					return string(content)
				}
				return sound
			})
		}
		whole, err := read(text)
		if err != nil {
			return
		}
		vvtest.Must(table.New("copy", whole.Columns...))(t) // Its columns are of one length.
		for j := range whole.Columns {
			format := whole.Format(j)
			values, err := whole.Values(j, format)
			if err == nil && len(values) != whole.Len() || len(whole.Keys(j, format)) != whole.Len() {
				t.Errorf("column %d has another length than its table", j)
			}
		}
	})
}

// BenchmarkRead reads twenty columns of numbers, in one row as a server does and in many.
func BenchmarkRead(b *testing.B) {
	var names, cells []string
	for j := range 20 {
		names, cells = append(names, fmt.Sprint("x", j)), append(cells, fmt.Sprintf("%.4f", 1.37*float64(j)))
	}
	for _, rows := range []int{1, 100_000} {
		text := []byte(strings.Join(names, ",") + "\n" + strings.Repeat(strings.Join(cells, ",")+"\n", rows))
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r := vvtest.Must(table.Options{Names: names}.NewReader(bytes.NewReader(text), "in"))(b)
				for vvtest.Must(r.Next(8192))(b).Len() == 8192 { //nolint:revive // Reading is the work.
				}
			}
		})
	}
}
