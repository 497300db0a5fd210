// Package table reads tables as people save them: CSV with any common
// separator, whitespace-separated text and xlsx, with or without a header.
package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vv/vv/vvlib/internal/random"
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
	// Dated marks a column whose Numbers a workbook shows as dates.
	Dated bool
}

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
			return nil, fmt.Errorf("%s: column %q has %d rows, and column %q has %d", source, c.Name, len(c.Numbers), columns[0].Name, t.Len())
		}
	}
	return t, t.checkNames()
}

// FromRows builds a table from rows of numbers, one for each name.
func FromRows(source string, names []string, rows [][]float64) (*Table, error) {
	columns := make([]Column, len(names))
	for j, name := range names {
		columns[j] = Column{Name: name, Numbers: make([]float64, len(rows))}
	}
	for i, row := range rows {
		if len(row) != len(names) {
			return nil, fmt.Errorf("%s, row %d: expected %d values, found %d", source, i+1, len(names), len(row))
		}
		for j, value := range row {
			columns[j].Numbers[i] = value
		}
	}
	return New(source, columns...)
}

func (t *Table) checkNames() error {
	seen := map[string]int{}
	for j, c := range t.Columns {
		if first, ok := seen[c.Name]; ok {
			return fmt.Errorf("%s: columns %d and %d are both named %q", t.Source, first+1, j+1, c.Name)
		}
		seen[c.Name] = j
	}
	return nil
}

// Len is the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0].Numbers)
}

// Index finds a column by name. Letter case, and a space for an underscore,
// count only where they tell two columns apart.
func (t *Table) Index(name string) (int, error) {
	name = strings.TrimSpace(name)
	if j := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); j >= 0 {
		return j, nil
	}
	var alike []int
	var names []string
	for j, c := range t.Columns {
		if strings.EqualFold(strings.ReplaceAll(c.Name, " ", "_"), strings.ReplaceAll(name, " ", "_")) {
			alike = append(alike, j)
		}
		names = append(names, strconv.Quote(c.Name))
	}
	const mostShown = 20
	switch {
	case len(alike) == 1:
		return alike[0], nil
	case !t.HasHeader:
		return 0, fmt.Errorf("%s has no column %q; it has no header, so its columns are 1 to %d", t.Source, name, len(names))
	case len(names) > mostShown:
		names = append(names[:mostShown], fmt.Sprintf("and %d more", len(names)-mostShown))
	}
	return 0, fmt.Errorf("%s has no column %q; its columns are %s", t.Source, name, strings.Join(names, ", "))
}

// Numbers returns a column whose cells must all be finite numbers.
func (t *Table) Numbers(column int) ([]float64, error) {
	c := t.Columns[column]
	for row, value := range c.Numbers {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, t.NotANumber(row, column)
		}
	}
	return c.Numbers, nil
}

// NotANumber explains why a cell cannot serve as a number.
func (t *Table) NotANumber(row, column int) error {
	c := t.Columns[column]
	switch text := c.Text(row); {
	case isAmbiguous(text):
		return t.CellError(row, column, "%q could have a decimal mark or a thousands separator; save the file without thousands separators, and with a decimal point", text)
	case text != "":
		return t.CellError(row, column, "%.40q is not a number", text)
	case math.IsInf(c.Numbers[row], 0):
		return t.CellError(row, column, "the value is infinite")
	}
	return t.CellError(row, column, "the value is missing")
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
	part := &Table{Source: t.Source, HasHeader: t.HasHeader, Columns: slices.Clone(t.Columns), lines: make([]int32, len(rows))}
	for i, row := range rows {
		part.lines[i] = int32(t.Line(row))
	}
	for j, c := range t.Columns {
		part.Columns[j].Numbers, part.Columns[j].Texts = pick(c.Numbers, rows), pick(c.Texts, rows)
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
