package table

import (
	"math"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/internal/records"
	"github.com/vv/vv/vvlib/internal/spelling"
)

// mostShared is how many different texts a column may have and still hold each once. Among more, a search costs
// more time than a copy.
const mostShared = 1 << 12

// columnReader gathers one column's cells, a block at a time. Plain numbers are read as they
// come. All else waits as text until the block is whole, and settle can see what the column holds.
type columnReader struct {
	Column
	holdsValues bool // Its first cells are mostly numbers or dates, so it has a say in the table's style.
	shared      map[string]string
	sum         runningSum
}

// survey takes the column's decimal mark from a vote of its first cells, so that one slip does not decide it.
func (c *columnReader) survey(head []records.Record, j int) {
	values, texts, points := 0, 0, 0
	for _, row := range head {
		cell := row.At(j)
		if cell.Stored {
			values++
		} else if q, ok := spelling.SplitQuantity(cell.Text); ok {
			values++
			switch q.Tells() {
			case spelling.Point:
				points++
			case spelling.Comma:
				points--
			}
		} else if class := cell.Class(); class == spelling.Moment {
			values++
		} else if class == spelling.Text {
			texts++
		}
	}
	c.holdsValues = values >= texts
	if points > 0 {
		c.style.mark = spelling.Point
	} else if points < 0 {
		c.style.mark = spelling.Comma
	}
	for _, row := range head {
		c.observe(row.At(j))
	}
}

// observe notes what a cell shows of the decimal mark and of the order of day and month. The first to show holds.
func (c *columnReader) observe(cell records.Cell) {
	if cell.Stored {
		return
	}
	if c.style.mark == 0 && strings.ContainsAny(cell.Text, ".,") {
		if q, ok := spelling.SplitQuantity(cell.Text); ok {
			c.style.mark = q.Tells()
			if q.Ambiguous() {
				c.style.unsureMark = q.Separator()
			}
		}
	}
	if c.style.order == "" {
		order, ambiguous := spelling.DayOrder(cell.Text)
		c.style.order = order
		c.style.unsureOrder = c.style.unsureOrder || ambiguous
	}
}

// needsTelling reports ambiguous cells that nothing in the file has settled so far.
func (c *columnReader) needsTelling() bool {
	s := c.style
	return s.unsureMark != 0 && s.mark == 0 && s.tableMark == 0 || s.unsureOrder && s.order == ""
}

// add takes a cell, and returns the bytes that it costs. For a whole table, it drops the spelling of plain numbers.
func (c *columnReader) add(cell records.Cell, whole bool) (bytes int) {
	const numberBytes, stringBytes = 8, 16
	value, isNumber := cell.Value, cell.Stored
	if !isNumber {
		value, isNumber = c.style.mark.Plain(cell.Text)
	}
	text, written := "", cell.Text
	switch {
	case isNumber && whole && !spellingMatters(written):
		written = ""
	case isNumber:
	case spelling.IsMissing(cell.Text):
		value = math.NaN()
		if whole {
			written = ""
		}
	default:
		c.observe(cell)
		value, text, written = math.NaN(), cell.Text, ""
	}
	if whole && text != "" {
		text, bytes = c.share(text)
	} else if whole && written != "" {
		written, bytes = c.share(written)
	}

	c.Texts = c.appendLazily(c.Texts, text)
	c.written = c.appendLazily(c.written, written)
	c.Numbers = append(c.Numbers, value)
	if c.Texts != nil {
		bytes += stringBytes
	}
	if c.written != nil {
		bytes += stringBytes
	}
	return bytes + numberBytes
}

// spellingMatters reports a number that its value would not give back: 007, +49, 12% or an identifier of many digits.
func spellingMatters(number string) bool {
	if len(number) < 2 {
		return false
	}
	leadingZero := number[0] == '0' && '0' <= number[1] && number[1] <= '9'
	return leadingZero || number[0] == '+' || strings.HasSuffix(number, spelling.Percent) || isLongWhole(number)
}

// isLongWhole reports a whole number with more digits than a float64 is sure to keep.
func isLongWhole(number string) bool {
	const sureDigits = 15
	return len(number) > sureDigits && strings.Trim(number, "-0123456789") == ""
}

// share returns a copy of text, which would otherwise keep its whole row in memory, and the bytes that the copy took.
func (c *columnReader) share(text string) (string, int) {
	if len(c.shared) >= mostShared {
		return strings.Clone(text), len(text)
	}
	if held, ok := c.shared[text]; ok {
		return held, 0
	}
	if c.shared == nil {
		c.shared = map[string]string{}
	}
	text = strings.Clone(text)
	c.shared[text] = text
	return text, len(text)
}

// appendLazily adds a row's text to a list that stays nil while it would hold nothing but "".
func (c *columnReader) appendLazily(texts []string, text string) []string {
	if texts == nil && text == "" {
		return nil
	}
	if texts == nil {
		texts = make([]string, len(c.Numbers), cap(c.Numbers))
	}
	return append(texts, text)
}

// settle turns the block's texts into numbers where they are: with separators, with signs of any
// kind, or with the unit that the column shares. Among numbers, a gap such as "-" is missing.
func (c *columnReader) settle() {
	if c.style.unit == "" && c.showsPercent() {
		c.style.unit = shownPercent
	}
	if c.Texts == nil {
		return
	}
	unit, numeric := c.sharedUnit()
	if c.style.unit == "" {
		c.style.unit = unit
	}
	for row, text := range c.Texts {
		if text == "" {
			continue
		}
		if numeric && spelling.IsGap(text) {
			c.respell(row, math.NaN())
			continue
		}
		q, ok := spelling.SplitQuantity(text)
		if !ok || q.Unit != "" && q.Unit != unit {
			continue
		}
		value, ok := q.Value(c.style.markFor(q.Separator(), Format{}))
		if !ok {
			continue
		}
		c.respell(row, value)
		if q.Ambiguous() && c.style.mark == 0 {
			c.unsure = filled(c.unsure, len(c.Numbers))
			c.unsure[row] = true
		}
	}
}

// respell gives a cell of text a value, and keeps the text as its spelling.
func (c *columnReader) respell(row int, value float64) {
	c.written = filled(c.written, len(c.Numbers))
	c.Numbers[row], c.written[row], c.Texts[row] = value, c.Texts[row], ""
}

// filled makes a list that was left nil.
func filled[T any](list []T, n int) []T {
	if list == nil {
		return make([]T, n)
	}
	return list
}

// showsPercent reports numbers that a workbook shows in percent.
func (c *columnReader) showsPercent() bool {
	isPercent := func(written string) bool { return strings.HasSuffix(written, spelling.Percent) }
	return c.style.fromSheet && slices.ContainsFunc(c.written, isPercent)
}

// sharedUnit returns the unit that most cells have, or the currency that any has, and whether most cells are numbers.
func (c *columnReader) sharedUnit() (unit string, numeric bool) {
	cells, texts, counts := 0, 0, map[string]int{}
	for row, text := range c.Texts {
		if text == "" && math.IsNaN(c.Numbers[row]) || text != "" && spelling.IsGap(text) {
			continue
		}
		cells++
		if text == "" {
			counts[""]++
		} else if q, ok := spelling.SplitQuantity(text); ok {
			counts[q.Unit]++
			if q.Unit != "" && (unit == "" || counts[q.Unit] > counts[unit]) {
				unit = q.Unit
			}
		} else {
			texts++
		}
		if 2*texts > len(c.Texts) {
			return "", false
		}
	}
	switch {
	case c.style.unit == shownPercent:
		unit = spelling.Percent
	case c.style.unit != "": // An earlier block settled it.
		unit = c.style.unit
	case 2*counts[unit] <= cells && !spelling.IsCurrency(unit):
		unit = ""
	}
	numbers := counts[""]
	if unit != "" {
		numbers += counts[unit]
	}
	if 2*numbers <= cells {
		return "", false
	}
	return unit, true
}

// endBlock hands the block's cells over, and remembers if they had to be read without the column's own word.
func (c *columnReader) endBlock() Column {
	column := c.Column
	if !slices.ContainsFunc(column.Texts, func(text string) bool { return text != "" }) {
		column.Texts = nil
	}
	if s := c.style; c.earlier == nil && (s.unsureMark != 0 && s.mark == 0 || s.unsureOrder && s.order == "") {
		c.earlier = new(s)
	}
	c.Numbers, c.Texts, c.written, c.unsure = nil, nil, nil, nil
	return column
}
