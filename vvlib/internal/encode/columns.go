package encode

import (
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/mat"
)

// Columns are the encoders of a row. Its features are the numbers of all columns, and then their flags.
type Columns []Column

// Names lists the columns' names.
func (all Columns) Names() []string {
	return xslices.Map(all, func(c Column) string { return c.Name })
}

// Index finds a column by its exact name, or is −1.
func (all Columns) Index(name string) int {
	return slices.IndexFunc(all, func(c Column) bool { return c.Name == name })
}

// Scales lists the columns' scales.
func (all Columns) Scales() []Scale {
	return xslices.Map(all, func(c Column) Scale { return c.Scale })
}

// Numbers is how many of the features are standardised numbers.
func (all Columns) Numbers() (n int) {
	for i := range all {
		n += all[i].Numbers()
	}
	return n
}

// Features is how many numbers and flags a row has.
func (all Columns) Features() (n int) {
	for i := range all {
		n += all[i].Numbers() + all[i].Flags()
	}
	return n
}

// Encode turns values into features, [rows, features].
func (all Columns) Encode(values Values) *mat.Dense {
	encoded := mat.NewDense(values.Len(), all.Features(), nil)
	all.EncodeInto(encoded, values)
	return encoded
}

// EncodeInto is Encode into the first columns of a zeroed matrix.
func (all Columns) EncodeInto(encoded *mat.Dense, values Values) {
	firstNumber, firstFlag := 0, all.Numbers()
	for i := range all {
		c := &all[i]
		for row, value := range values[i] {
			features := encoded.RawRowView(row)
			c.encode(value, features[firstNumber:], features[firstFlag:])
		}
		firstNumber += c.Numbers()
		firstFlag += c.Flags()
	}
}
