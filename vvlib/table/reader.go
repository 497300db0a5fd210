package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/internal/records"
)

const (
	// maxHeldBytes bounds the memory of a table's cells. A number takes 8 bytes, and text 24 and more.
	maxHeldBytes = 8 * MaxCells
	// lookaheadCells is how far a Reader looks past a block for a cell that tells how to read it.
	lookaheadCells = 2_000_000
)

// Reader reads a table some rows at a time, in memory that does not grow with the table.
type Reader struct {
	name      string
	source    *records.Source
	hasHeader bool
	columns   []*columnReader
	notes     []string

	pending  []records.Record // Rows that were read ahead.
	ended    bool             // The source has no rows but those.
	lastRows int              // Of the last block.
	whole    bool             // One block takes all rows, so it should keep no more of their text than it needs.
}

// NewReader works out a table's layout from its first rows. Errors will call it source.
func (o Options) NewReader(from io.Reader, source string) (*Reader, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	r := &Reader{name: source, hasHeader: true}
	if err := r.open(from, o); errors.Is(err, errEmpty) {
		return nil, fmt.Errorf("%s is empty", source)
	} else if err != nil {
		return nil, r.named(err)
	}
	return r, nil
}

var errEmpty = errors.New("empty")

// named puts the table's name before an error, which may begin with a row's number.
func (r *Reader) named(err error) error {
	if strings.HasPrefix(err.Error(), "row ") {
		return fmt.Errorf("%s, %w", r.name, err)
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

func (r *Reader) open(from io.Reader, o Options) (err error) {
	names := records.NewNameSet(o.Names)
	r.source, err = records.Open(from, records.Options{Encoding: o.Encoding, Sheet: o.Sheet, Names: names})
	if err != nil {
		return err
	}
	r.pending, err = r.source.Head()
	if err != nil {
		return err
	}
	r.ended = len(r.pending) < records.HeadRows

	var columns []Column
	switch {
	case r.source.Layout == records.Named && len(r.pending)+len(r.source.Names) == 0:
		columns = namedColumns(o.Names) // An empty array of JSON has whatever columns are asked of it.
	case r.source.Layout == records.Named:
		columns = namedColumns(r.source.Names)
	case len(r.pending) > 0:
		top, err := findTop(r.pending, r.source.Layout, o, names)
		if err != nil {
			return err
		}
		columns, r.pending, r.hasHeader, r.notes = top.columns, top.rows, top.hasHeader, top.notes
	}
	switch {
	case len(columns) == 0:
		return errEmpty
	case len(columns) > MaxColumns:
		return fmt.Errorf("it has %d columns; the limit is %d", len(columns), MaxColumns)
	}
	if err := checkNames(columns); err != nil {
		return err
	}
	for j, c := range columns {
		r.addColumn(c).survey(r.pending, j)
	}
	return nil
}

func (r *Reader) addColumn(c Column) *columnReader {
	reader := &columnReader{Column: c}
	reader.style = style{fromFile: true, fromSheet: r.source.Layout == records.Sheet, separator: r.source.Separator}
	r.columns = append(r.columns, reader)
	return reader
}

// Width is the number of columns so far. Only rows of JSON can add to it.
func (r *Reader) Width() int { return len(r.columns) }

// Notes say what was decided in reading the rows so far, such as which sheet was taken.
func (r *Reader) Notes() []string {
	notes := slices.Concat(r.source.Notes, r.notes)
	for i, note := range notes {
		notes[i] = r.name + ": " + note
	}
	return notes
}

// Next returns up to n rows. Fewer than n means that the table has ended.
func (r *Reader) Next(n int) (*Table, error) {
	lines, err := r.readRows(n)
	if err == nil {
		err = r.lookAhead()
	}
	if err != nil {
		return nil, r.named(err)
	}
	r.shareStyles()
	for _, c := range r.columns {
		c.settle()
	}
	lines = r.dropTotal(lines)

	t := &Table{Source: r.name, HasHeader: r.hasHeader, Notes: r.Notes(), lines: lines}
	t.Columns = make([]Column, len(r.columns))
	for j, c := range r.columns {
		t.Columns[j] = c.endBlock()
	}
	return t, nil
}

// readRows gives up to n rows to the columns, and returns their places in the source.
func (r *Reader) readRows(n int) (lines []int32, err error) {
	likely := min(n, max(r.lastRows, len(r.pending)))
	lines = make([]int32, 0, likely)
	for _, c := range r.columns {
		c.Numbers = make([]float64, 0, likely)
	}
	held := 0
	for len(lines) < n {
		row, err := r.nextRow()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = r.checkWidth(row, len(lines))
		}
		if err != nil {
			return nil, err
		}
		for j, c := range r.columns {
			held += c.add(row.At(j), r.whole)
		}
		if held > maxHeldBytes {
			return nil, tooLarge(row)
		}
		lines = append(lines, int32(row.Line))
	}
	r.lastRows = len(lines)
	if len(r.pending) == 0 {
		_, err = r.readAhead() // To know whether this block is the last.
	}
	return lines, err
}

func tooLarge(row records.Record) error {
	return fmt.Errorf("row %d: the table is past the limit of %d cells in memory, where text counts three times or more",
		row.Line, MaxCells)
}

// nextRow also gives the rows of empty cells that stand between others.
func (r *Reader) nextRow() (records.Record, error) {
	if len(r.pending) == 0 {
		if r.ended {
			return records.Record{}, io.EOF
		}
		row, err := r.source.Next()
		r.ended = errors.Is(err, io.EOF)
		if err != nil || row.EmptyBefore == 0 {
			return row, err
		}
		r.pending = append(r.pending, row.Clone())
	}
	row := r.pending[0]
	if row.EmptyBefore > 0 {
		r.pending[0].EmptyBefore--
		return records.Record{Line: row.Line - row.EmptyBefore}, nil
	}
	r.pending[0], r.pending = records.Record{}, r.pending[1:]
	return row, nil
}

// readAhead adds a row to those that are pending, and reports whether there was one.
func (r *Reader) readAhead() (bool, error) {
	if r.ended {
		return false, nil
	}
	row, err := r.source.Next()
	r.ended = errors.Is(err, io.EOF)
	if r.ended {
		return false, nil
	}
	if err == nil {
		r.pending = append(r.pending, row.Clone())
	}
	return err == nil, err
}

// checkWidth refuses a row of another width than the table, or adds the columns that a row of JSON brings.
func (r *Reader) checkWidth(row records.Record, rowsAbove int) error {
	width := len(r.columns)
	switch r.source.Layout {
	case records.Named:
		if len(row.Cells) <= width {
			return nil
		}
		if len(row.Cells)*rowsAbove > MaxCells {
			return tooLarge(row)
		}
		for _, column := range namedColumns(r.source.Names[:len(row.Cells)])[width:] {
			added := r.addColumn(column)
			for range rowsAbove {
				added.add(records.Cell{}, r.whole)
			}
		}
		return nil
	case records.Sheet:
		if r.hasHeader || row.Width() <= width { // What stands beside the named columns is a remark.
			return nil
		}
	case records.Lines:
		isShort := 0 < len(row.Cells) && len(row.Cells) < width
		if !isShort && row.Width() <= width {
			return nil
		}
	}
	return fmt.Errorf("row %d: expected %d cells, found %d", row.Line, width, len(row.Cells))
}

// lookAhead searches the rows after a block for cells that tell how to read the block's ambiguous ones.
func (r *Reader) lookAhead() error {
	r.shareStyles()
	var unsure []int
	for j, c := range r.columns {
		if c.needsTelling() && c.earlier == nil { // A column for which this once failed is not tried again.
			unsure = append(unsure, j)
		}
	}
	for i := 0; len(unsure) > 0 && i*len(r.columns) < lookaheadCells; i++ {
		if i == len(r.pending) {
			if more, err := r.readAhead(); !more {
				return err
			}
		}
		unsure = slices.DeleteFunc(unsure, func(j int) bool {
			r.columns[j].observe(r.pending[i].At(j))
			return !r.columns[j].needsTelling()
		})
	}
	return nil
}

// shareStyles tells every column the decimal mark, and the order of day and month, that all the others agree on.
func (r *Reader) shareStyles() {
	var mark consensus[decimalMark]
	var order consensus[string]
	for _, c := range r.columns {
		if c.holdsValues {
			mark.add(c.style.mark)
			order.add(c.style.order)
		}
	}
	for _, c := range r.columns {
		c.style.tableMark, c.style.tableOrder = mark.value, order.value
	}
}

// consensus is the one value other than zero that was added, or zero if there were several.
type consensus[T comparable] struct {
	value  T
	broken bool
}

func (c *consensus[T]) add(value T) {
	var zero T
	switch {
	case value == zero || c.broken:
	case c.value == zero:
		c.value = value
	case c.value != value:
		c.value, c.broken = zero, true
	}
}
