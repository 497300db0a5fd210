package table

import "io"

// The kinds of column.
const (
	Number    = "number"
	Date      = "date"
	TimeOfDay = "time of day"
	Category  = "category"
)

// Format says what a column holds and how it is written. A model keeps one for each column.
type Format struct {
	Kind  string `json:"kind"`
	Order string `json:"order,omitempty"`
}

// Details says in words how the column is written, or is "".
func (f Format) Details() string { return f.Order }

// Format works out what a column holds and how it is written.
func (t *Table) Format(column int) Format {
	switch c := t.Columns[column]; {
	case c.HoldsDates():
		_, order, _ := t.Days(column, AnyOrder) // Values reports the error.
		return Format{Kind: Date, Order: order}
	case c.HoldsCategories():
		return Format{Kind: Category}
	}
	return Format{Kind: Number}
}

// Values reads a column as numbers or days, with NaN for a missing cell.
func (t *Table) Values(column int, f Format) ([]float64, error) {
	if f.Kind == Date {
		days, _, err := t.Days(column, f.Order)
		return days, err
	}
	return t.NumbersOrMissing(column)
}

// Keys reads a column as categories, with "" for a missing cell.
func (t *Table) Keys(column int, _ Format) []string {
	keys := make([]string, t.Len())
	for row := range keys {
		keys[row] = t.Columns[column].Key(row)
	}
	return keys
}

// Find is Index for several names.
func (t *Table) Find(names ...string) (columns []int, err error) {
	columns = make([]int, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		columns[i], err = t.Index(names[i])
	}
	return columns, err
}

// Written returns a cell as text.
func (c Column) Written(row int) string {
	if text := c.Text(row); text != "" {
		return text
	}
	return c.Key(row)
}

// Options say how to read a table.
type Options struct {
	Encoding, Sheet, Header string
	Names                   []string
	Numbered                bool
}

// Read reads a whole table.
func (Options) Read(from io.Reader, source string) (*Table, error) { return Read(from, source) }

// ReadFile reads a whole table from a file.
func (Options) ReadFile(path string) (*Table, error) { return ReadFile(path) }

// NewReader reads a table some rows at a time.
func (Options) NewReader(from io.Reader, source string) (*Reader, error) {
	return NewReader(from, source)
}

// Notes say what was decided in reading the rows so far.
func (r *Reader) Notes() []string { return r.blank.Notes }
