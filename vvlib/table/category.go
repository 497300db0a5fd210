package table

import (
	"math"
	"strconv"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// Keys reads a column as categories: text in lower case and one Unicode form,
// a number by its value, a boolean as "true" or "false", and "" for a missing cell.
func (t *Table) Keys(column int, f Format) []string {
	c := t.Columns[column]
	keys := make([]string, len(c.Numbers))
	for row := range keys {
		keys[row] = c.key(row, f)
	}
	return keys
}

// Key is one cell as a category, by what its own table tells. See Table.Keys.
func (c Column) Key(row int) string { return c.key(row, Format{Rules: currentRules}) }

func (c Column) key(row int, f Format) string {
	text := c.Text(row)
	if c.written != nil && c.written[row] != "" {
		text = c.written[row]
	}
	if value, ok := c.keyNumber(row, text, f); ok {
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	if spelling.IsMissing(text) {
		return ""
	}
	if f.Boolean {
		if value, ok := spelling.Boolean(text); ok {
			return strconv.FormatBool(value)
		}
	}
	if f.Rules == 0 {
		return spelling.Fold(text)
	}
	return spelling.OneSpace(spelling.Fold(text))
}

// keyNumber returns the value of a cell that is a bare number, so that 7, 07 and 7.0 are one category.
// 4G, (5) and an identifier of twenty digits go by their text.
func (c Column) keyNumber(row int, text string, f Format) (float64, bool) {
	value := c.Numbers[row]
	if text == "" {
		return value, !math.IsNaN(value)
	}
	last := text[len(text)-1]
	if last < '0' || last > '9' || f.Rules > 0 && isLongWhole(text) {
		return 0, false
	}
	inDoubt := c.isUnsure(row) || c.Text(row) != ""
	if !inDoubt && c.style.unit == "" {
		return value, !math.IsNaN(value)
	}
	q, ok := spelling.SplitQuantity(text)
	switch {
	case !ok || q.Unit != "":
		return 0, false
	case inDoubt:
		return q.Value(c.style.markFor(q.Separator(), f))
	}
	return value, true
}

// holdsCategories reports whether the column is mostly text, or has a few codes
// such as 2, 4 and "5+". Otherwise its text is a mistake among numbers.
func (c Column) holdsCategories() bool {
	const (
		fewCodes   = 20
		leastTexts = 3  // Fewer are slips.
		rarestText = 20 // And so is text in fewer than one row of these.
	)
	texts, numbers, ambiguous := 0, 0, 0
	codes := map[float64]bool{}
	for row, text := range c.Texts {
		switch {
		case text != "" && c.style.unsureMark != 0 && isAmbiguous(text):
			ambiguous++
		case text != "":
			texts++
		case !c.Missing(row):
			numbers++
			if len(codes) <= fewCodes {
				codes[c.Numbers[row]] = true
			}
		}
	}
	isCoded := ambiguous == 0 && len(codes) <= fewCodes && texts >= leastTexts && rarestText*texts >= numbers
	return texts > numbers+ambiguous || isCoded
}

func isAmbiguous(text string) bool {
	q, ok := spelling.SplitQuantity(text)
	return ok && q.Ambiguous()
}

// holdsBooleans reports a column of nothing but true and false. Single letters count only as T and F, or Y and N.
func (c Column) holdsBooleans() bool {
	letters, hasCells := map[string]bool{}, false
	for row, value := range c.Numbers {
		text := c.Text(row)
		_, isWord := spelling.Boolean(text)
		switch {
		case c.Missing(row):
			continue
		case !isWord && value != 0 && value != 1:
			return false
		case len(text) == 1:
			letters[spelling.Fold(text)] = true
		}
		hasCells = true
	}
	twoAlphabets := (letters["t"] || letters["f"]) && (letters["y"] || letters["n"])
	return hasCells && !twoAlphabets
}
