package table

import (
	"fmt"
	"io"
	"math"
	"os"
)

// Options say how to read a table. The zero value works everything out from the file.
type Options struct {
	// Encoding is that of text, such as "windows-1252". "" means UTF-8, or UTF-16 behind a byte order mark.
	Encoding string
	// Sheet names the sheet of a workbook. "" means the first visible one that holds a table.
	Sheet string
	// Header is "yes" if the first row names the columns, and "no" if it is data. "" means that the rows must tell.
	Header string

	// Names are the columns that a model expects. A row that has most of them is the header,
	// which also settles the separator and the sheet. The default is none.
	Names []string
	// Numbered says that a model was fitted without a header, so that a first row is data unless it plainly is not.
	Numbered bool
}

// ReadFile reads a whole table from a file.
func ReadFile(path string) (*Table, error) { return Options{}.ReadFile(path) }

// Read reads a whole table, which errors will call source.
func Read(from io.Reader, source string) (*Table, error) { return Options{}.Read(from, source) }

// ReadFile reads a whole table from a file.
func (o Options) ReadFile(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return o.Read(file, path)
}

// Read reads a whole table, which errors will call source.
func (o Options) Read(from io.Reader, source string) (*Table, error) {
	r, err := o.NewReader(from, source)
	if err != nil {
		return nil, err
	}
	r.whole = true
	return r.Next(math.MaxInt)
}

func (o Options) validate() error {
	if o.Header != "" && o.Header != "yes" && o.Header != "no" {
		return fmt.Errorf("--header takes yes or no, not %q", o.Header)
	}
	return nil
}
