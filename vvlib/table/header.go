package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vv/vv/vvlib/internal/records"
	"github.com/vv/vv/vvlib/internal/spelling"
)

// decideHeader says whether the first of the rows names the columns.
func (t *top) decideHeader(rows []records.Record, o Options) (bool, error) {
	first := rows[0]
	switch {
	case o.Header != "":
		return o.Header == "yes", nil
	case namesStandAbove(rows):
		return true, nil
	case !hasValue(first):
		return !o.Numbered, nil
	}
	switch numbersAsNames(first, rows[1:]) {
	case plainly:
		t.note("row %d is taken for the header, though it has numbers; if it is data, give --header=no", first.Line)
		return true, nil
	case perhaps:
		if !o.Numbered {
			return false, fmt.Errorf("row %d: its numbers could be a header or data; give --header=yes or --header=no",
				first.Line)
		}
	}
	return false, nil
}

// namesStandAbove reports a first row with text above a column of values, or with a date or a unit above bare numbers.
func namesStandAbove(rows []records.Record) bool {
	for j, cell := range rows[0].Cells {
		class := cell.Class()
		if class == spelling.Blank || class == spelling.Number {
			continue
		}
		q, _ := spelling.SplitQuantity(cell.Text)
		below := usualClass(rows[1:], j)
		if class == spelling.Text && below.IsValue() || below == spelling.Number && !spelling.IsCurrency(q.Unit) {
			return true
		}
	}
	return false
}

// usualClass is that of most cells of a column that are not blank, or Blank if no class has most.
func usualClass(rows []records.Record, j int) spelling.Class {
	counts := map[spelling.Class]int{}
	for _, row := range rows {
		counts[row.At(j).Class()]++
	}
	for class, count := range counts {
		if class != spelling.Blank && 2*count > len(rows)-counts[spelling.Blank] {
			return class
		}
	}
	return spelling.Blank
}

// A verdict on whether a row of numbers is a header.
const (
	hardly = iota
	perhaps
	plainly
)

// numbersAsNames weighs a first row whose numbers run as names do: pandas' 0, 1, 2, or years, or wavelengths.
func numbersAsNames(first records.Record, below []records.Record) int {
	const longRun = 4 // Data hardly ever rise in so many equal steps.
	columns, names := numbersIn(first)
	if len(names) == 0 || len(below) == 0 {
		return hardly
	}
	step, isRun := stepOf(names)
	isCount := step == 1 && (names[0] == 0 || names[0] == 1)
	areYears := !slices.ContainsFunc(names, func(v float64) bool { return !isYear(v) })
	areSpacedAsYears := math.Abs(step) == 1 || isRun && math.Abs(step) <= 10 && len(names) > 2

	// The row stands out where it has a whole number above fractions, a year above other
	// numbers, or a word that a column of few words never has again.
	aboveFractions := mostBelow(below, columns, func(v float64) bool { return v != math.Trunc(v) })
	aboveYears := mostBelow(below, columns, isYear)
	hasName := hasUniqueWord(first, below)
	_, second := numbersIn(below[0])
	_, secondIsRun := stepOf(second)

	switch {
	case areYears && aboveYears:
		return hardly
	case areYears && (areSpacedAsYears || hasName && aboveFractions):
		return plainly
	case areYears && len(names) > 2 && slices.IsSorted(names):
		return plainly
	case isCount && (aboveFractions || hasName):
		return plainly
	case isRun && len(names) >= longRun && !secondIsRun:
		return plainly
	case isCount && !secondIsRun && len(names) > 2, isCount && names[0] == 0 && len(names) == 2:
		return perhaps
	}
	return hardly
}

// numbersIn returns the cells of a row that are numbers, and their columns.
func numbersIn(r records.Record) (columns []int, numbers []float64) {
	for j, cell := range r.Cells {
		if value, ok := roughNumber(cell); ok {
			columns, numbers = append(columns, j), append(numbers, value)
		}
	}
	return columns, numbers
}

// roughNumber reads a bare number before its column's decimal mark is known.
func roughNumber(cell records.Cell) (float64, bool) {
	if cell.Stored {
		return cell.Value, true
	}
	if value, ok := spelling.Point.Plain(cell.Text); ok {
		return value, true
	}
	return spelling.Comma.Plain(cell.Text)
}

// isWhole reports a cell of text that is written with nothing but digits.
func isWhole(cell records.Cell) bool {
	_, err := strconv.Atoi(cell.Text)
	return err == nil
}

func isYear(v float64) bool { return v == math.Trunc(v) && 1800 <= v && v <= 2200 }

// stepOf returns the one step, other than 0, between each number and the next.
func stepOf(numbers []float64) (step float64, ok bool) {
	if len(numbers) < 2 {
		return 0, false
	}
	step = numbers[1] - numbers[0]
	for i := 2; i < len(numbers); i++ {
		if math.Abs(numbers[i]-numbers[i-1]-step) > 1e-6*math.Abs(step) {
			return 0, false
		}
	}
	return step, step != 0
}

// mostBelow reports whether, in any of the columns, at least three numbers and four fifths of all pass a test.
func mostBelow(rows []records.Record, columns []int, passes func(float64) bool) bool {
	return slices.ContainsFunc(columns, func(j int) bool {
		numbers, passed := 0, 0
		for _, row := range rows {
			value, ok := roughNumber(row.At(j))
			if ok {
				numbers++
			}
			if ok && passes(value) {
				passed++
			}
		}
		return passed >= 3 && 5*passed >= 4*numbers
	})
}

// hasUniqueWord reports a cell of text above a column whose own texts repeat, and never equal it.
func hasUniqueWord(first records.Record, below []records.Record) bool {
	const leastRepeats = 5 // On average.
	for j, cell := range first.Cells {
		if cell.Class() != spelling.Text {
			continue
		}
		words := map[string]bool{}
		for _, row := range below {
			words[row.At(j).Text] = true
		}
		if !words[cell.Text] && leastRepeats*len(words) <= len(below) {
			return true
		}
	}
	return false
}
