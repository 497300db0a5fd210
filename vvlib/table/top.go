package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/vv/vv/vvlib/internal/records"
	"github.com/vv/vv/vvlib/internal/spelling"
)

// top is what the first rows of a text or a sheet hold: titles, perhaps a header, perhaps units, and then data.
type top struct {
	columns   []Column
	hasHeader bool
	rows      []records.Record // The data among them.
	notes     []string
}

func findTop(head []records.Record, layout records.Layout, o Options, names records.NameSet) (top, error) {
	if layout == records.Lines && o.Header != "no" {
		alignRowNames(head, names)
	}
	var t top
	start := expectedHeader(head, layout, o, names)
	if start >= 0 {
		t.hasHeader = true
	} else {
		var err error
		start = firstFullRow(head, layout, o)
		t.hasHeader, err = t.decideHeader(head[start:], o)
		if err != nil {
			return t, err
		}
	}

	first := head[start]
	t.rows = head[start:]
	width := 0
	for _, row := range t.rows {
		if layout == records.Sheet || len(row.Cells) == len(first.Cells) {
			width = max(width, row.Width())
		}
	}
	header := records.Record{}
	if t.hasHeader {
		header, t.rows = first, t.rows[1:]
		if len(t.rows) > 1 && holdsUnits(t.rows[0], t.rows[1:]) {
			t.note("row %d holds units, and is left out", t.rows[0].Line)
			t.rows = t.rows[1:]
		}
	} else {
		t.rows[0].EmptyBefore = 0
		if start > 0 {
			t.note("the table has no header, and begins at row %d", first.Line)
		}
	}
	t.columns = namedColumns(namesIn(header, width))
	for j := range t.columns {
		t.columns[j].Unnamed = t.columns[j].Unnamed && t.hasHeader
	}
	return t, nil
}

// expectedHeader finds the row that has a model's names, or is −1. Below rows that look
// like data, it takes several names in words, which are no cell's value by chance.
func expectedHeader(head []records.Record, layout records.Layout, o Options, names records.NameSet) int {
	if o.Header == "no" {
		return -1
	}
	row := names.Header(head)
	if row > 0 && row > firstFullRow(head, layout, o) && (len(names) == 1 || hasValue(head[row])) {
		return -1
	}
	return row
}

func (t *top) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// namesIn tells apart the columns under one merged cell by their number.
func namesIn(header records.Record, width int) []string {
	names := make([]string, width)
	for j := range names {
		cell := header.At(j)
		names[j] = cell.String()
		if cell.Merged && !cell.Empty() {
			names[j] += " " + strconv.Itoa(j+1)
		}
	}
	return names
}

// indexName is what pandas calls a row index that had no name, after a trip through CSV or Parquet.
var indexName = regexp.MustCompile(`^(Unnamed: 0(\.\d+)?|__index_level_\d+__)$`)

// namedColumns names a column that has no name by its number from 1.
func namedColumns(names []string) []Column {
	columns := make([]Column, len(names))
	var taken map[string]bool
	for j, name := range names {
		columns[j] = Column{Name: name, Unnamed: name == "" || indexName.MatchString(name)}
		if name != "" {
			continue
		}
		if taken == nil {
			taken = map[string]bool{}
			for _, other := range names {
				taken[other] = true
			}
		}
		columns[j].Name = strconv.Itoa(j + 1)
		if taken[columns[j].Name] {
			columns[j].Name = "unnamed " + columns[j].Name
		}
	}
	return columns
}

// alignRowNames adds the empty cell that R leaves out of a header, above its row names.
func alignRowNames(head []records.Record, names records.NameSet) {
	usual := records.UsualLength(head[min(1, len(head)-1):])
	first := slices.IndexFunc(head, func(r records.Record) bool { return len(r.Cells) == usual })
	if first < 1 {
		return
	}
	header, rows := &head[first-1], head[first:]
	isExpected := names.Header(head[first-1:first]) == 0
	looksRight := header.Width() > 1 && !hasValue(*header) && !namesStandAbove(rows)
	if len(header.Cells) != usual-1 || header.Width() != usual-1 || !isExpected && !looksRight {
		return
	}
	seen, reachesEnd := map[string]bool{}, false
	for _, row := range rows {
		name := row.Cells[0]
		if seen[name.Text] || name.Class() != spelling.Text && !isWhole(name) {
			return
		}
		seen[name.Text] = true
		reachesEnd = reachesEnd || row.Width() == usual // Otherwise the rows only end in a separator.
	}
	if reachesEnd {
		header.Cells = slices.Insert(header.Cells, 0, records.Cell{})
	}
}

// firstFullRow passes over the remarks above a table: rows of text that fill no more than
// half of its width, or that have another number of cells than its rows, or that only group its names.
func firstFullRow(head []records.Record, layout records.Layout, o Options) int {
	usual, widest, margin := records.UsualLength(head), 0, MaxColumns
	for _, r := range head[len(head)/2:] {
		widest = max(widest, r.Width())
		margin = min(margin, slices.IndexFunc(r.Cells, func(c records.Cell) bool { return !c.Empty() }))
	}
	expectsData := o.Header == "no" || o.Numbered
	for i, r := range head {
		hasText := slices.ContainsFunc(r.Cells, func(c records.Cell) bool {
			return c.Class() != spelling.Number && c.Class() != spelling.Blank
		})
		isRegular := layout == records.Lines && len(r.Cells) == usual
		isFull := r.Width() == widest || (isRegular || layout == records.Sheet) && 2*filledCells(r) > widest-margin
		switch {
		case !hasText, expectsData && (isRegular || layout == records.Sheet && hasValue(r)):
			return i
		case isFull && !groupsNames(head[i:]):
			return i
		}
	}
	return 0
}

func filledCells(r records.Record) int {
	n := 0
	for _, cell := range r.Cells {
		if !cell.Empty() && !cell.Merged {
			n++
		}
	}
	return n
}

func hasValue(r records.Record) bool {
	return slices.ContainsFunc(r.Cells, func(c records.Cell) bool { return c.Class().IsValue() })
}

// groupsNames reports the upper row of a header of two, which has fewer different names than the lower.
func groupsNames(rows []records.Record) bool {
	different := func(r records.Record) int {
		names := map[string]bool{"": true}
		for _, cell := range r.Cells {
			names[cell.Text] = true
		}
		return len(names)
	}
	if len(rows) < 3 || hasValue(rows[0]) || hasValue(rows[1]) || different(rows[0]) >= different(rows[1]) {
		return false
	}
	return namesStandAbove(rows[1:]) && !holdsUnits(rows[1], rows[2:])
}

// plainUnit is one in brackets, one with a sign, or one of the commonest.
var plainUnit = regexp.MustCompile(`^([(\[].{1,20}[)\]]|.{0,8}[%°$€£¥µ²³].{0,8}|` +
	`[kmc]?m|[km]?g|m?s|min|h|m?[lL]|[kM]?(W|Wh|Pa|Hz|N|V)|k?m/[sh]|ppm|USD|EUR|GBP)$`)

// holdsUnits reports a row with no value in it, and with a unit above a column of numbers.
func holdsUnits(row records.Record, below []records.Record) bool {
	if hasValue(row) {
		return false
	}
	for j, cell := range row.Cells {
		if plainUnit.MatchString(cell.Text) && usualClass(below, j) == spelling.Number {
			return true
		}
	}
	return false
}
