package table

import (
	"cmp"

	"github.com/vv/vv/vvlib/internal/spelling"
)

type decimalMark = spelling.Mark

// shownPercent is the unit of fractions that a workbook only displays in percent.
const shownPercent = "shown as %"

// style is what a file has told of how one of its columns is written. Zero fields were not told.
type style struct {
	fromFile, fromSheet bool
	separator           rune // Between the file's cells.
	unit                string

	mark, tableMark   decimalMark // What the column's own cells show, and what all columns agree on.
	order, tableOrder string

	unsureMark  decimalMark // The mark in a cell such as 1,234, if one came before any that told.
	unsureOrder bool        // The same for a cell such as 03/04/2025.
}

// markFor settles a number such as 1,234, in which one mark stands. The column's own cells come first,
// then the rest of the file, then what a model remembers. It is zero where nothing tells.
func (s style) markFor(standing decimalMark, f Format) decimalMark {
	remembered := f.mark()
	// Files with semicolons come from where the comma is the decimal mark. Those with commas do not.
	suitsSeparator := standing == spelling.Comma && s.separator == ';' || standing == spelling.Point && s.separator == ','
	switch {
	case s.mark != 0:
		return s.mark
	case s.tableMark != 0 && !f.Mixed:
		return s.tableMark
	case remembered != 0 && !f.Grouped && suitsSeparator:
		return standing // Rather than thousands separators, which training never saw.
	case remembered != 0:
		return remembered
	case standing == spelling.Point && s.separator != ';':
		return spelling.Point
	}
	return 0
}

// orderFor settles a date such as 03/04/2025 in the same way.
func (s style) orderFor(f Format) string {
	if f.Mixed {
		return cmp.Or(s.order, f.Order)
	}
	return cmp.Or(s.order, s.tableOrder, f.Order)
}

// checkEarlier fails if a Reader's earlier blocks were read in a way that this one shows to be wrong.
func (t *Table) checkEarlier(column int, f Format) error {
	c := t.Columns[column]
	if c.earlier == nil || t.Len() == 0 {
		return nil
	}
	was, is := *c.earlier, c.style
	what := ""
	switch {
	case was.unsureMark != 0 && was.markFor(was.unsureMark, f) != is.markFor(was.unsureMark, f):
		what = "decimal mark than the rows above were read with; save the file with a decimal point"
	case was.unsureOrder && was.orderFor(f) != is.orderFor(f):
		what = "order of day and month than the rows above were read with; write dates as 2025-03-04"
	default:
		return nil
	}
	return t.CellError(0, column, "this row or a later one shows another %s", what)
}
