// Package table reads tables as people save them: text with any common separator,
// workbooks, Parquet and JSON, with or without a header. docs/tables.md has the rules.
package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/records"
)

// Table is a set of named columns of equal length.
type Table struct {
	// Source names the table in errors, as a rule by its file.
	Source  string
	Columns []Column
	// HasHeader is false where columns are named by their number, from 1.
	HasHeader bool
	// Notes say what was decided in reading, such as which sheet was taken.
	Notes []string

	lines []int32 // Where each row stands in the source; nil for tables built in memory.
}

// Column holds cells. A cell is a number, text or missing.
type Column struct {
	Name string
	// Numbers is NaN where a cell is text or missing.
	Numbers []float64
	// Texts is "" where a cell is a number or missing, and may be nil if all are.
	Texts []string
	// Unnamed marks a column whose header cell is empty, such as an exported row index.
	Unnamed bool
	// Dated marks a column, built in memory, whose Numbers are days since 30 December 1899.
	Dated bool

	written []string // How the file spells a cell that is not text; "" or nil where that was not kept.
	unsure  []bool   // Numbers such as 1.234, which no cell of the column settled; nil if there are none.
	style   style
	earlier *style // That in which a Reader gave earlier rows, if the column's own cells had not settled it.
}

// Missing reports a cell that is neither a number nor text.
func (c Column) Missing(row int) bool { return math.IsNaN(c.Numbers[row]) && c.Text(row) == "" }

// Written returns a cell as its file has it, with a workbook's dates as 2025-03-04. The blocks of a Reader
// keep every spelling. A whole table may give 1.50 as 1.5 and NA as "", but keeps codes such as 007.
func (c Column) Written(row int) string {
	switch {
	case c.written != nil && c.written[row] != "":
		return c.written[row]
	case math.IsNaN(c.Numbers[row]):
		return c.Text(row)
	}
	return records.FormatNumber(c.Numbers[row])
}

func (c Column) isUnsure(row int) bool { return c.unsure != nil && c.unsure[row] }

// Text returns the cell's text, or "" if it has none.
func (c Column) Text(row int) string {
	if c.Texts == nil {
		return ""
	}
	return c.Texts[row]
}

// New builds a table from columns. It keeps their slices.
func New(source string, columns ...Column) (*Table, error) {
	t := &Table{Source: source, Columns: columns, HasHeader: true}
	for _, c := range columns {
		if len(c.Numbers) != t.Len() || (c.Texts != nil && len(c.Texts) != t.Len()) {
			return nil, fmt.Errorf("%s: column %q has %d rows, and column %q has %d",
				source, c.Name, len(c.Numbers), columns[0].Name, t.Len())
		}
	}
	if err := checkNames(columns); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return t, nil
}

// Len is the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0].Numbers)
}

// CellError names a cell by source, row and column.
func (t *Table) CellError(row, column int, format string, args ...any) error {
	return fmt.Errorf("%s, column %q: %w", t.Place(row), t.Columns[column].Name, fmt.Errorf(format, args...))
}

// Place names a row by its source and the number that an editor or spreadsheet shows.
func (t *Table) Place(row int) string { return fmt.Sprintf("%s, row %d", t.Source, t.Line(row)) }

// Line is the number that an editor or spreadsheet shows for a row.
func (t *Table) Line(row int) int {
	if t.lines == nil {
		return row + 1
	}
	return int(t.lines[row])
}

// Subset copies the given rows. Errors still name their places in the source.
func (t *Table) Subset(rows []int) *Table {
	part := &Table{Source: t.Source, HasHeader: t.HasHeader, Notes: t.Notes, Columns: slices.Clone(t.Columns)}
	part.lines = make([]int32, len(rows))
	for i, row := range rows {
		part.lines[i] = int32(t.Line(row))
	}
	for j, c := range t.Columns {
		c.Numbers, c.Texts = pick(c.Numbers, rows), pick(c.Texts, rows)
		c.written, c.unsure = pick(c.written, rows), pick(c.unsure, rows)
		part.Columns[j] = c
	}
	return part
}

// Where keeps the rows that pass. If all do, it returns the table itself.
func (t *Table) Where(passes func(row int) bool) *Table {
	var kept []int
	for row := range t.Len() {
		if passes(row) {
			kept = append(kept, row)
		}
	}
	if len(kept) == t.Len() {
		return t
	}
	return t.Subset(kept)
}

func pick[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// Split deals the rows at random into a part with the given share of them, and the rest.
func (t *Table) Split(share float64, seed uint64) (part, rest *Table) {
	order := random.Stream(seed, "table split").Perm(t.Len())
	n := max(0, min(t.Len(), int(math.Round(share*float64(t.Len())))))
	return t.Subset(order[:n]), t.Subset(order[n:])
}
