// Package records splits the bytes of a table into rows of cells: text with any
// common separator, workbooks, JSON and Parquet. What the cells mean is left to package table.
package records

import (
	"math"
	"slices"
	"strconv"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// Cell is text, or a number that the file stores as one. Stored dates, times and
// booleans come as text that reads one way only.
type Cell struct {
	// Text has no space at its ends. A stored number has it only where Value would not spell it.
	Text   string
	Value  float64
	Stored bool // Value holds the cell, and no decimal mark is involved.
	Merged bool // The cell repeats the one to its left, which was merged with it.
}

// stored is a cell that holds a number, or is empty for NaN.
func stored(value float64) Cell {
	if math.IsNaN(value) {
		return Cell{}
	}
	return Cell{Value: value, Stored: true}
}

// Empty reports a cell in which nothing stands.
func (c Cell) Empty() bool { return !c.Stored && c.Text == "" }

// Class says what the cell looks like.
func (c Cell) Class() spelling.Class {
	if c.Stored {
		return spelling.Number
	}
	return spelling.Classify(c.Text)
}

func (c Cell) String() string {
	if c.Stored && c.Text == "" {
		return FormatNumber(c.Value)
	}
	return c.Text
}

// FormatNumber writes the fewest digits that give the value back, with an exponent only where it is extreme.
func FormatNumber(value float64) string {
	if size := math.Abs(value); size >= 1e21 || 0 < size && size < 1e-6 {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Record is one row.
type Record struct {
	Cells []Cell
	// Line is the number that an editor or a spreadsheet shows, or else the row's number from 1.
	Line int
	// EmptyBefore counts the rows of empty cells just above. Blank lines of text are not rows.
	EmptyBefore int
}

// Clone returns a record that later rows do not overwrite.
func (r Record) Clone() Record {
	r.Cells = slices.Clone(r.Cells)
	return r
}

// At returns a cell, which is empty past the record's end.
func (r Record) At(column int) Cell {
	if column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// Width leaves out the cells at the end that are empty or merged.
func (r Record) Width() int {
	n := len(r.Cells)
	for n > 0 && (r.Cells[n-1].Empty() || r.Cells[n-1].Merged) {
		n--
	}
	return n
}

// UsualLength is the commonest number of cells in a row, and the larger of a tie.
func UsualLength(rows []Record) int {
	counts, usual := map[int]int{}, 0
	for _, r := range rows {
		n := len(r.Cells)
		counts[n]++
		if counts[n] > counts[usual] || counts[n] == counts[usual] && n > usual {
			usual = n
		}
	}
	return usual
}

// NameSet holds the names of the columns that a table is expected to have.
type NameSet map[string]bool

// NewNameSet matches names as spelling.FoldName does.
func NewNameSet(names []string) NameSet {
	set := make(NameSet, len(names))
	for _, name := range names {
		set[spelling.FoldName(name)] = true
	}
	return set
}

// Header returns the first of the rows that hold the most names, or −1 if none holds more than half.
func (s NameSet) Header(rows []Record) int {
	if len(s) == 0 {
		return -1
	}
	best, bestCount := -1, len(s)/2
	found := make(map[string]bool, len(s))
	for i, r := range rows {
		clear(found)
		for _, cell := range r.Cells {
			if name := spelling.FoldName(cell.String()); s[name] {
				found[name] = true
			}
		}
		if len(found) == len(s) {
			return i
		}
		if len(found) > bestCount {
			best, bestCount = i, len(found)
		}
	}
	return best
}
