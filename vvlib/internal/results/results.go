// Package results writes rows of results for programs, as CSV or as JSON.
package results

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/spreadsheet"
)

// Row has the results for one row of a table.
type Row struct {
	Number int      // In the whole table, from 0.
	Kept   []string // Cells of the table, which come first.
	Values []float64
}

// Encoder turns rows into text: Begin, then any Rows, then End. Rows is safe for concurrent use.
type Encoder interface {
	// Begin takes the names of the kept columns and of the values.
	Begin(kept, values []string) []byte
	Rows(rows []Row) []byte
	End() []byte
}

// CSV writes a header, and a record for each row. Kept cells are copied as they
// are, since they are what the results get joined on.
type CSV struct{}

// Begin implements Encoder.
func (CSV) Begin(kept, values []string) []byte {
	return csvText([][]string{xslices.Map(slices.Concat(kept, values), spreadsheet.Text)})
}

// Rows implements Encoder.
func (CSV) Rows(rows []Row) []byte {
	records := make([][]string, len(rows))
	for i, row := range rows {
		records[i] = append(make([]string, 0, len(row.Kept)+len(row.Values)), row.Kept...)
		for _, value := range row.Values {
			records[i] = append(records[i], strconv.FormatFloat(value, 'g', -1, 64))
		}
	}
	return csvText(records)
}

// End implements Encoder.
func (CSV) End() []byte { return nil }

func csvText(records [][]string) []byte {
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(records) // A buffer takes every write.
	return text.Bytes()
}
