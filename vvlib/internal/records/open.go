package records

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Limits on what is read.
const (
	MaxColumns = 20_000
	// maxRowBytes is the longest row of text or JSON.
	maxRowBytes = 1 << 20
	// maxHeldBytes bounds a workbook, packed or unpacked, and a Parquet file that has to be held in memory.
	maxHeldBytes = 1 << 30
)

// HeadRows is how many rows decide a table's layout.
const HeadRows = 200

// Options guide Open. The zero value works everything out.
type Options struct {
	Encoding string  // Of text; "" means UTF-8, or UTF-16 behind a byte order mark.
	Sheet    string  // Of a workbook; "" means the first visible one that holds a table.
	Names    NameSet // The columns that are expected, which settle the separator and the sheet.
}

// Layout is the family of a format.
type Layout uint8

// The layouts.
const (
	Lines Layout = iota // Text, whose rows all have the same number of cells.
	Sheet               // A workbook, which leaves out the empty cells that end a row.
	Named               // JSON and Parquet, which name their columns and have nothing but rows.
)

// Source gives the rows of a table in turn.
type Source struct {
	Layout    Layout
	Separator rune     // Of Lines.
	Names     []string // Of a Named layout. A row of JSON may add to them.
	Notes     []string // What was decided so far that a user should know.

	read func() (Record, error)
}

// Next returns the next row, or io.EOF. The call after it may overwrite the row's cells.
// Rows of empty cells in text and workbooks are only counted, in EmptyBefore of the row that follows.
func (s *Source) Next() (Record, error) {
	empty := 0
	for {
		r, err := s.read()
		if err != nil {
			return Record{}, err
		}
		empty += r.EmptyBefore
		if s.Layout == Named || r.Width() > 0 {
			r.EmptyBefore = empty
			return r, nil
		}
		empty++
	}
}

// Head returns up to HeadRows rows. With fewer, the source has ended.
func (s *Source) Head() ([]Record, error) {
	var head []Record
	for len(head) < HeadRows {
		r, err := s.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return head, err
		}
		head = append(head, r.Clone())
	}
	return head, nil
}

// Open tells a table's format from its first bytes. Any of them may be gzipped.
func Open(from io.Reader, options Options) (*Source, error) {
	const magicBytes = 512 // Enough for the name of any format.
	file := wholeFile(from)
	stream := bufio.NewReaderSize(from, magicBytes)
	start, err := peek(stream)
	if err == nil && strings.HasPrefix(start, "\x1f\x8b") {
		unpacked, failure := gzip.NewReader(stream)
		if failure != nil {
			return nil, gzipError(failure)
		}
		file, stream = nil, bufio.NewReaderSize(gzipReader{unpacked}, magicBytes)
		start, err = peek(stream)
	}
	if err != nil {
		return nil, err
	}

	var open func(*io.SectionReader, Options) (*Source, error)
	switch format := otherFormat(start); {
	case format != "":
		return nil, notRead(format)
	case strings.HasPrefix(start, "PK\x03\x04"):
		open = openWorkbook
	case strings.HasPrefix(start, "PAR1\x15"): // Then comes the first field of a Thrift structure.
		open = openParquet
	default:
		return openText(stream, options)
	}
	if file == nil {
		file, err = hold(stream)
		if err != nil {
			return nil, err
		}
	}
	return open(file, options)
}

func peek(stream *bufio.Reader) (string, error) {
	start, err := stream.Peek(stream.Size())
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(start), err
}

// wholeFile gives random access to the rest of a file, or is nil for a stream.
func wholeFile(from io.Reader) *io.SectionReader {
	file, ok := from.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	start, startErr := file.Seek(0, io.SeekCurrent)
	end, endErr := file.Seek(0, io.SeekEnd)
	_, backErr := file.Seek(start, io.SeekStart)
	if errors.Join(startErr, endErr, backErr) != nil || end <= start {
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}

// hold reads a stream into memory, for the formats whose index is at their end.
func hold(stream io.Reader) (*io.SectionReader, error) {
	content, err := io.ReadAll(io.LimitReader(stream, maxHeldBytes+1))
	if len(content) > maxHeldBytes {
		return nil, fmt.Errorf("it is past the limit of %d MiB for this format in a pipe or gzipped", maxHeldBytes>>20)
	}
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), err
}

// gzipReader names the cause of a failure, and keeps one from passing for the end of the table.
type gzipReader struct{ *gzip.Reader }

func (g gzipReader) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error { return fmt.Errorf("the gzip file is damaged or cut short: %w", err) }

func tooWide(columns int) error {
	return fmt.Errorf("it has %d columns; the limit is %d", columns, MaxColumns)
}
