package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/vv/vv/vvlib/internal/records"
	"github.com/vv/vv/vvlib/internal/spelling"
)

var (
	totalLabel = regexp.MustCompile(`(?i)^((grand|overall) )?(totals?|sum|summe|gesamt(summe|ergebnis)?|totale|totaal|` +
		`total (général|general|geral)|suma|somme|soma|summa|razem|итого|всего|合計|合计|总计|総計|합계)\s*:?$`)
	// totalFormula is a total that no spreadsheet has worked out yet, down a column.
	totalFormula = regexp.MustCompile(`^=(SUM\(|SUBTOTAL\(\d+,)([A-Z]+)\d+:([A-Z]+)\d+\)$`)
)

// runningSum describes the cells of a column above the row that may be its total.
type runningSum struct {
	sum, largest   float64
	numbers, texts int
	missing        int
}

func (s *runningSum) add(c Column, rows int) {
	for row, value := range c.Numbers[:rows] {
		switch {
		case !math.IsNaN(value):
			s.sum += value
			s.largest = max(s.largest, math.Abs(value))
			s.numbers++
		case c.Text(row) != "":
			s.texts++
		default:
			s.missing++
		}
	}
}

// near allows for cells that were rounded before they were written.
func near(value, want float64) bool { return math.Abs(value-want) <= 2e-3*math.Abs(want) }

// dropTotal leaves out the last row of a text or a sheet if it is plainly a total, with the empty rows above it.
func (r *Reader) dropTotal(lines []int32) []int32 {
	if r.source.Layout == records.Named || len(lines) == 0 {
		return lines
	}
	isEnd := r.ended && len(r.pending) == 0
	last, rows := len(lines)-1, len(lines)
	if isEnd {
		rows = last
		for rows > 0 && r.isEmpty(rows-1) {
			rows--
		}
	}
	for _, c := range r.columns {
		c.sum.add(c.Column, rows)
	}
	if !isEnd || !r.isTotal(last) {
		return lines
	}
	r.notes = append(r.notes, fmt.Sprintf("row %d is a total, and is left out", lines[last]))
	for _, c := range r.columns {
		c.Numbers = c.Numbers[:rows]
		c.Texts, c.written, c.unsure = firstOf(c.Texts, rows), firstOf(c.written, rows), firstOf(c.unsure, rows)
	}
	return lines[:rows]
}

func firstOf[T any](list []T, n int) []T { return list[:min(n, len(list))] }

func (r *Reader) isEmpty(row int) bool {
	return !slices.ContainsFunc(r.columns, func(c *columnReader) bool { return c.Written(row) != "" })
}

// isTotal wants two signs, such as a label and a sum, or else sums that no chance explains.
func (r *Reader) isTotal(row int) bool {
	const (
		leastExcess = 2.5 // A plain sum is this many times the largest cell above it.
		manyRows    = 10
	)
	labelled, confirmed := false, false
	numbers, plainSums, longSums := 0, 0, 0
	for _, c := range r.columns {
		value, text, above := c.Numbers[row], c.Text(row), c.sum
		if above.numbers+above.texts < 2 {
			continue
		}
		formula := totalFormula.FindStringSubmatch(text)
		switch {
		case formula != nil && formula[2] == formula[3] && above.texts == 0:
			return true
		case totalLabel.MatchString(text) && slices.Index(c.Texts, text) == row: // Not a category, such as a brand.
			labelled = true
			confirmed = confirmed || above.texts == 0 || row > 0 && spelling.Classify(c.Texts[0]) == spelling.Moment
		case c.Missing(row):
			confirmed = confirmed || above.missing == 0
		case text == "" && above.numbers > 0:
			numbers++
			isSum := value != 0 && near(value, above.sum)
			confirmed = confirmed || isSum
			if isSum && math.Abs(value) > leastExcess*above.largest {
				plainSums++
				if above.numbers >= manyRows {
					longSums++
				}
			}
		}
	}
	return labelled && confirmed || 2*plainSums >= numbers && (plainSums >= 2 || longSums >= 1)
}
