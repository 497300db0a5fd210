package report

import (
	"encoding/csv"
	"io"
	"strings"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/spreadsheet"
)

// writeCSV stacks the tables, each under its heading. cells.csv suits programs better.
func (d Document) writeCSV(to io.Writer) error {
	var rows [][]string
	add := func(cells ...string) { rows = append(rows, xslices.Map(cells, spreadsheet.Text)) }
	for _, b := range d.Blocks {
		for _, t := range b.Tables {
			add(b.Heading)
			add(t.Header...)
			for _, cells := range t.Rows {
				add(xslices.Map(cells, Cell.plain)...)
			}
			add()
		}
	}
	return csv.NewWriter(to).WriteAll(rows)
}

func (c Cell) plain() string {
	parts := []string{c.Text}
	if c.Bold {
		parts = append(parts, "best")
	}
	if c.Note != "" {
		parts = append(parts, c.Note)
	}
	return strings.Join(parts, "; ")
}
