package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Limits on a table that is held in memory. A Reader streams any number of rows.
const (
	MaxColumns = 10_000
	MaxCells   = 200_000_000
)

// ReadFile reads a whole table from a file.
func ReadFile(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, path)
}

// Read reads a whole table, which errors will call source.
func Read(from io.Reader, source string) (*Table, error) {
	r, err := NewReader(from, source)
	if err != nil {
		return nil, err
	}
	most := MaxCells / len(r.blank.Columns)
	t, err := r.Next(most + 1)
	if err == nil && t.Len() > most {
		return nil, fmt.Errorf("%s has more than the limit of %d cells", source, MaxCells)
	}
	return t, err
}

// Reader reads a table some rows at a time.
type Reader struct {
	blank     Table // The columns, without rows.
	separator rune
	marks     []mark
	pending   []record
	rest      records
}

// NewReader works out a table's layout from its first rows.
func NewReader(from io.Reader, source string) (*Reader, error) {
	rest, separator, err := openRecords(from)
	var head []record
	for err == nil && len(head) < headRows {
		var row record
		if row, err = rest.nextFilled(); err == nil {
			head = append(head, row)
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		rest = func() (record, error) { return record{}, io.EOF }
	case err != nil:
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	if len(head) == 0 {
		return nil, fmt.Errorf("%s is empty", source)
	}

	head = skipTitle(head, separator == worksheet)
	r := &Reader{blank: Table{Source: source, HasHeader: isHeader(head)}, separator: separator, pending: head, rest: rest}
	width := 0
	for _, row := range head {
		if separator == worksheet || len(row.cells) == len(head[0].cells) {
			width = max(width, row.width())
		}
	}
	if width > MaxColumns {
		return nil, fmt.Errorf("%s has %d columns; the limit is %d", source, width, MaxColumns)
	}
	for j := range width {
		column := Column{Name: strconv.Itoa(j + 1), Unnamed: r.blank.HasHeader}
		if r.blank.HasHeader && j < len(head[0].cells) && head[0].cells[j] != "" {
			column = Column{Name: strings.Clone(head[0].cells[j])}
		}
		column.Dated = slices.ContainsFunc(head, func(row record) bool { return row.showsDate(j) })
		r.blank.Columns = append(r.blank.Columns, column)
	}
	if r.blank.HasHeader {
		r.pending = head[1:]
	}
	r.marks = findMarks(r.pending, width)
	return r, r.blank.checkNames()
}

// Next returns up to n rows. Fewer than n means that the table has ended.
func (r *Reader) Next(n int) (*Table, error) {
	t := r.blank
	t.Columns, t.lines = slices.Clone(t.Columns), []int32{}
	for len(t.lines) < n {
		row, err := r.nextRecord()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Source, err)
		}
		// A workbook leaves out the empty cells that end a row.
		if row.width() > len(t.Columns) || len(row.cells) < len(t.Columns) && r.separator != worksheet {
			return nil, fmt.Errorf("%s, row %d: expected %d cells, found %d", t.Source, row.line, len(t.Columns), len(row.cells))
		}
		for j := range t.Columns {
			cell := ""
			if j < len(row.cells) {
				cell = row.cells[j]
			}
			r.add(&t.Columns[j], j, cell)
		}
		t.lines = append(t.lines, int32(row.line))
	}
	return &t, nil
}

func (r *Reader) nextRecord() (record, error) {
	if len(r.pending) == 0 {
		return r.rest.nextFilled()
	}
	row := r.pending[0]
	r.pending = r.pending[1:]
	return row, nil
}

func (r *Reader) add(c *Column, j int, cell string) {
	value, ok := r.number(j, cell)
	text := ""
	if !ok {
		value = math.NaN()
		if !isMissing(cell) {
			text = strings.Clone(cell) // A cell shares the memory of its whole row.
		}
	}
	if text != "" && c.Texts == nil {
		c.Texts = make([]string, len(c.Numbers), len(c.Numbers)+1)
	}
	if c.Texts != nil {
		c.Texts = append(c.Texts, text)
	}
	c.Numbers = append(c.Numbers, value)
}

func (r *Reader) number(j int, cell string) (float64, bool) {
	if r.marks[j] == 0 && strings.ContainsAny(cell, ".,") {
		r.marks[j] = markOf(cell)
		// With nothing to go by, 1.234 has a decimal point, except among the
		// semicolons of the countries where it may be a thousand.
		if r.marks[j] == 0 && (r.separator == ';' || strings.Contains(cell, ",")) {
			return 0, false
		}
	}
	if r.marks[j] == comma {
		return comma.parse(cell)
	}
	return point.parse(cell)
}
