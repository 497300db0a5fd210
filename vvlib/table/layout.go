package table

import (
	"bytes"
	"slices"
)

// headRows is how many rows decide a table's layout.
const headRows = 200

// findSeparator picks the separator that gives the most regular rows, with the
// largest share of numbers. Numbers break the tie in "1,5;2,5".
func findSeparator(head []byte) rune {
	best, bestScore := ',', 0.0
	for _, separator := range []rune{',', ';', '\t', '|', whitespace} {
		var sample []record
		next := textRecords(bytes.NewReader(head), separator)
		for range headRows {
			// A quote is out of place under the wrong separator, which is a vote against it.
			if r, err := next.nextFilled(); err == nil {
				sample = append(sample, r)
			}
		}
		width, regular, cells, numbers := usualLength(sample), 0.0, 0.0, 0.0
		for _, r := range sample {
			if len(r.cells) == width {
				regular++
			}
			for _, cell := range r.cells {
				if cells++; !isText(cell) {
					numbers++
				}
			}
		}
		if score := regular * (1 + numbers/cells); width > 1 && score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

// usualLength is the commonest number of cells in a row, and the larger of a tie.
func usualLength(sample []record) int {
	counts, usual := map[int]int{}, 0
	for _, r := range sample {
		n := len(r.cells)
		if counts[n]++; counts[n] > counts[usual] || counts[n] == counts[usual] && n > usual {
			usual = n
		}
	}
	return usual
}

// skipTitle drops the remarks above a table: rows of text that fill no more than
// half of its width, or that have another number of cells than its rows.
func skipTitle(head []record, ragged bool) []record {
	usual, widest := usualLength(head), 0
	for _, r := range head[len(head)/2:] {
		widest = max(widest, r.width())
	}
	for i, r := range head {
		filled := len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" }))
		fits := ragged || len(r.cells) == usual || r.width() == widest
		if !slices.ContainsFunc(r.cells, isText) || fits && (2*filled > widest || r.width() == widest) {
			return head[i:]
		}
	}
	return head
}

// isHeader reports whether the first row names the columns: it has text above a
// column of numbers, or nothing but text.
func isHeader(head []record) bool {
	first := head[0].cells
	for j, cell := range first {
		numbers, texts := 0, 0
		for _, r := range head[1:] {
			if j < len(r.cells) && isNumber(r.cells[j]) {
				numbers++
			} else if j < len(r.cells) && isText(r.cells[j]) {
				texts++
			}
		}
		if isText(cell) && numbers > texts {
			return true
		}
	}
	return !slices.ContainsFunc(first, isNumber)
}

// findMarks gives each column the decimal mark that its cells show, or else the
// one that the table's other cells agree on. It is zero where nothing tells.
func findMarks(rows []record, width int) []mark {
	votes, seen := make([]int, width), map[mark]bool{}
	for _, r := range rows {
		for j, cell := range r.cells[:min(width, len(r.cells))] {
			m := markOf(cell)
			votes[j] += map[mark]int{point: 1, comma: -1}[m]
			seen[m] = true
		}
	}
	marks := make([]mark, width)
	for j, vote := range votes {
		if vote > 0 || vote == 0 && seen[point] && !seen[comma] {
			marks[j] = point
		} else if vote < 0 || vote == 0 && seen[comma] && !seen[point] {
			marks[j] = comma
		}
	}
	return marks
}
