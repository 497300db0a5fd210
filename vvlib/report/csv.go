package report

import (
	"encoding/csv"
	"io"
	"strings"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/internal/spreadsheet"
)

func (d Document) writeCSV(to io.Writer) error {
	rows := d.Records
	if rows == nil {
		rows = d.stackedTables()
	}
	safe := xslices.Map(rows, func(row []string) []string { return xslices.Map(row, spreadsheet.Text) })
	return csv.NewWriter(to).WriteAll(safe)
}

// stackedTables has each table under its heading, and a blank row after it.
func (d Document) stackedTables() [][]string {
	var rows [][]string
	for _, b := range d.Blocks {
		for _, t := range b.Tables {
			rows = append(rows, []string{b.Heading}, t.Header)
			for _, cells := range t.Rows {
				rows = append(rows, xslices.Map(cells, Cell.plain))
			}
			rows = append(rows, nil)
		}
	}
	return rows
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
