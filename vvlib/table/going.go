package table

import "io"

// DateOrder is a Format's Order.
type DateOrder = string

// AnyOrder is no order.
const AnyOrder = ""

// NewReader is Options.NewReader.
func NewReader(from io.Reader, source string) (*Reader, error) {
	return Options{}.NewReader(from, source)
}

// HoldsDates is Format's Kind.
func (c Column) HoldsDates() bool { return c.kind() == Date }

// HoldsCategories is Format's Kind.
func (c Column) HoldsCategories() bool { return c.holdsCategories() }

// NumbersOrMissing is Values.
func (t *Table) NumbersOrMissing(column int) ([]float64, error) {
	return t.Values(column, Format{Kind: Number, Rules: currentRules, Unit: t.Columns[column].style.unit})
}

// Days is Values.
func (t *Table) Days(column int, order string) ([]float64, string, error) {
	if order == "" {
		order = t.Format(column).Order
	}
	days, err := t.Values(column, Format{Kind: Date, Order: order})
	return days, order, err
}
