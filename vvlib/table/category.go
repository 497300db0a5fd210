package table

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Missing reports a cell that is neither a number nor text.
func (c Column) Missing(row int) bool { return math.IsNaN(c.Numbers[row]) && c.Text(row) == "" }

// Key is a cell as a category: its text in lower case and one Unicode form, its number, or "" if it is missing.
func (c Column) Key(row int) string {
	if math.IsNaN(c.Numbers[row]) {
		return strings.ToLower(norm.NFC.String(width.Fold.String(c.Text(row))))
	}
	return strconv.FormatFloat(c.Numbers[row], 'f', -1, 64)
}

// HoldsCategories reports whether the column is mostly text, or has a few codes
// such as 2, 4 and "5+". Otherwise its text is a mistake among numbers.
func (c Column) HoldsCategories() bool {
	const fewCodes = 20
	texts, numbers, codes := 0, 0, map[float64]bool{}
	for row, text := range c.Texts {
		switch {
		case isAmbiguous(text):
			return false
		case text != "":
			texts++
		case !c.Missing(row):
			if numbers++; len(codes) <= fewCodes {
				codes[c.Numbers[row]] = true
			}
		}
	}
	return texts > numbers || len(codes) <= fewCodes && texts >= 3 && 20*texts >= numbers
}

// NumbersOrMissing is Numbers, but for NaN where a cell is missing.
func (t *Table) NumbersOrMissing(column int) ([]float64, error) {
	c := t.Columns[column]
	for row, value := range c.Numbers {
		if math.IsInf(value, 0) || c.Text(row) != "" {
			return nil, t.NotANumber(row, column)
		}
	}
	return c.Numbers, nil
}
