// Package spelling reads one cell as people type it: numbers, quantities, dates,
// times and the words for a gap. What a whole column tells is left to package table.
package spelling

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Class is what a cell looks like, taken by itself.
type Class uint8

// The classes.
const (
	Blank    Class = iota // Missing, or a gap.
	Text                  // None of the others.
	Number                // With no unit.
	Measured              // A number with a unit or a currency.
	Moment                // A date, a time of day, or both.
)

// IsValue reports a number, a quantity or a moment.
func (c Class) IsValue() bool { return c > Text }

// Classify says what a cell looks like.
func Classify(cell string) Class {
	if IsGap(cell) {
		return Blank
	}
	if !strings.ContainsAny(cell, digits) {
		return Text
	}
	q, ok := SplitQuantity(cell)
	switch {
	case ok && q.Unit == "":
		return Number
	case IsDate(cell) || IsClock(cell):
		return Moment
	case ok:
		return Measured
	}
	return Text
}

var (
	missingWords = []string{"", "na", "n/a", "#n/a", "?", "nan", "null"}
	gapWords     = []string{"-", "--", "---", "–", "—", "−", ".", "..", "none", "nat", "<na>", "n.a.", `\n`}
)

// IsMissing reports a cell that has no value in a column of any kind.
func IsMissing(cell string) bool { return isOneOf(cell, missingWords) }

// IsGap reports a cell that has no value among numbers or dates. Among categories, "-" or "None" may be one.
func IsGap(cell string) bool { return IsMissing(cell) || isOneOf(cell, gapWords) }

func isOneOf(cell string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(cell) && strings.EqualFold(word, cell)
	})
}

// The words for a boolean, as programs write them and as spreadsheets do in several languages.
var (
	trueWords  = []string{"true", "yes", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar", "t", "y", "1"}
	falseWords = []string{"false", "no", "falsch", "faux", "falso", "onwaar", "f", "n", "0"}
)

// Boolean reads a cell of a column that is known to hold booleans.
func Boolean(cell string) (value, ok bool) {
	value = isOneOf(cell, trueWords)
	return value, value || isOneOf(cell, falseWords)
}

// Fold gives text that looks the same, in any letter case, the same form.
func Fold(text string) string {
	if !isASCII(text) {
		text = norm.NFC.String(width.Fold.String(text))
	}
	return strings.ToLower(text)
}

// OneSpace turns each run of white space, no-break spaces and line breaks included, into one space.
func OneSpace(text string) string {
	if isASCII(text) && !strings.ContainsAny(text, "\t\r\n") && !strings.Contains(text, "  ") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// FoldName is Fold for the name of a column, where an underscore is a space, and m² is m2.
func FoldName(name string) string {
	if !isASCII(name) {
		// Through upper case, so that the two small sigmas agree. "GRÖSSE" is the upper case of "Größe".
		name = strings.ReplaceAll(Fold(strings.ToUpper(norm.NFKC.String(name))), "ß", "ss")
	}
	return OneSpace(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "_", " ")))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
