package records

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// findSeparator picks the separator under which a row has the expected names. Failing
// that, it picks the one that gives the most regular rows, with the largest share of values.
func findSeparator(head []byte, names NameSet) rune {
	if len(names) == 1 && names.Header(sample(head, noSeparator)) == 0 {
		return noSeparator
	}
	best, bestScore := rune(noSeparator), 0.0
	var bestRows []Record
	for _, separator := range []rune{',', ';', '\t', '|', Whitespace} {
		isUsed := bytes.ContainsRune(head, separator) || separator == Whitespace && bytes.ContainsRune(head, '\t')
		if !isUsed {
			continue
		}
		rows := sample(head, separator)
		width := UsualLength(rows)
		if width < 2 {
			continue
		}
		if header := names.Header(rows); header >= 0 && len(rows[header].Cells) == width {
			return separator
		}
		if score := regularity(rows, width); score > bestScore {
			best, bestScore, bestRows = separator, score, rows
		}
	}
	if best == noSeparator || splitsValues(sample(head, noSeparator), bestRows, best) {
		return noSeparator
	}
	return best
}

// sample reads the first rows under a separator. A quote that is out of place costs it that row.
func sample(head []byte, separator rune) []Record {
	source := Source{read: newLineReader(bytes.NewReader(head), separator).read}
	var rows []Record
	for range HeadRows {
		r, err := source.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err == nil {
			rows = append(rows, r.Clone())
		}
	}
	return rows
}

// regularity counts the rows of the usual width, up to twice where all cells are values, and twice
// again if every row has that width. Values break the tie in "1,5;2,5". The last row may be cut short.
func regularity(rows []Record, width int) float64 {
	var regular, cells, values float64
	perfection := 2.0
	for i, r := range rows {
		if len(r.Cells) == width {
			regular++
		} else if i < len(rows)-1 {
			perfection = 1
		}
		for _, cell := range r.Cells {
			cells++
			if cell.Class() != spelling.Text {
				values++
			}
		}
	}
	return perfection * regular * (1 + values/cells)
}

// splitsValues reports a lone column whose cells have the separator inside them,
// as 2025-03-04 10:00, "north side" and 1,5 do. lines are the rows, unsplit.
func splitsValues(lines, rows []Record, separator rune) bool {
	classes, units := map[spelling.Class]int{}, map[string]bool{}
	for _, line := range lines {
		class := line.Cells[0].Class()
		classes[class]++
		if class == spelling.Measured {
			q, _ := spelling.SplitQuantity(line.Cells[0].Text)
			units[q.Unit] = true
		}
	}
	fills := func(class spelling.Class) bool { return 2*classes[class] >= len(lines)-classes[spelling.Blank] }
	hasOneName := len(rows[0].Cells) == 1
	hasValue := func(r Record) bool {
		return slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Class().IsValue() })
	}
	switch {
	case separator == Whitespace && !slices.ContainsFunc(rows, hasValue):
		return true
	case separator == Whitespace && (fills(spelling.Moment) || fills(spelling.Measured) && len(units) == 1):
		return true
	}
	return hasOneName && (fills(spelling.Number) || fills(spelling.Moment) || fills(spelling.Measured) && len(units) == 1)
}
