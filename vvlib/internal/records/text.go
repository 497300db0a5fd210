package records

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Whitespace is the separator of a table whose cells stand between runs of spaces and tabs.
	Whitespace = ' '
	// noSeparator is that of a lone column: a control character that no table has.
	noSeparator = '\x1f'
)

// openText reads separated text or JSON.
func openText(from io.Reader, options Options) (*Source, error) {
	var decoder transform.Transformer = transform.Nop // UTF-8 is checked row by row, so that an error has a place.
	if options.Encoding != "" {
		encoding, err := htmlindex.Get(options.Encoding)
		if err != nil {
			return nil, fmt.Errorf("unknown encoding %q; %s", options.Encoding, encodingAdvice)
		}
		decoder = encoding.NewDecoder()
	}
	text := io.Reader(transform.NewReader(from, unicode.BOMOverride(decoder)))
	head, err := io.ReadAll(io.LimitReader(text, maxRowBytes))
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, errors.New("this is neither text nor a format that is read, since it has NUL bytes; " +
			"if it is UTF-16, give --encoding utf-16le")
	}
	text = io.MultiReader(bytes.NewReader(head), text)
	if isJSON(head) {
		return openJSON(text), nil
	}

	// Excel's "CSV (Macintosh)" ends lines with a bare return.
	if bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
		text = replacer{text, '\r', '\n'}
	}
	separator := findSeparator(head, options.Names)
	lines := newLineReader(text, separator)
	lines.encoding = options.Encoding
	return &Source{Layout: Lines, Separator: separator, read: lines.read}, nil
}

const encodingAdvice = "name the file's encoding with --encoding, such as windows-1252, utf-16le, shift_jis or gbk"

// lineReader reads rows of separated text.
type lineReader struct {
	csv      *csv.Reader
	window   *window
	encoding string
	cells    []Cell
}

func newLineReader(text io.Reader, separator rune) *lineReader {
	if separator == Whitespace {
		text = replacer{text, '\t', ' '}
	}
	l := &lineReader{window: &window{source: text}}
	l.csv = newCSV(l.window, separator)
	l.csv.LazyQuotes = true // 5" pipe is text. checkQuotes catches what else this would let through.
	return l
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t' // Trimming would swallow the empty cells between tabs.
	return reader
}

func (l *lineReader) read() (Record, error) {
	for {
		fields, err := l.csv.Read()
		if err != nil {
			return Record{}, err
		}
		line, _ := l.csv.FieldPos(0)
		raw := l.window.take(l.csv.InputOffset())
		if len(fields) == 1 && len(bytes.TrimSpace(raw)) == 0 {
			continue // A line of spaces is blank, but "" is a missing cell.
		}
		column, err := l.checkQuotes(raw, fields)
		if err == nil && !l.isText(raw) {
			column = slices.IndexFunc(fields, func(field string) bool { return !l.isText([]byte(field)) })
			err = l.encodingError(fields[max(0, column)])
		}
		if err != nil {
			return Record{}, fmt.Errorf("row %d, column %d: %w", line, column+1, err)
		}
		l.cells = slices.Grow(l.cells[:0], len(fields))
		for _, field := range fields {
			l.cells = append(l.cells, Cell{Text: strings.TrimSpace(field)})
		}
		return Record{Cells: l.cells, Line: line}, nil
	}
}

// checkQuotes refuses a cell whose opening quote is not closed, and which has therefore swallowed what follows.
func (l *lineReader) checkQuotes(raw []byte, fields []string) (column int, err error) {
	quotes := bytes.Count(raw, []byte(`"`))
	if quotes == 0 {
		return 0, nil
	}
	spansLines := slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(field, "\n") })
	mayBeCutShort := quotes%2 == 1 && !bytes.HasSuffix(raw, []byte("\n"))
	if !spansLines && !mayBeCutShort {
		return 0, nil
	}
	sound, err := newCSV(bytes.NewReader(raw), l.csv.Comma).Read()
	if err == nil || errors.Is(err, csv.ErrBareQuote) && !spansLines {
		return 0, nil
	}
	return len(sound), errors.New("a quote is not closed, or stands inside a quoted cell without being doubled")
}

// isText is false for bytes that are not valid in the file's encoding, which a decoder turns into U+FFFD.
func (l *lineReader) isText(text []byte) bool {
	if l.encoding != "" {
		return !bytes.ContainsRune(text, utf8.RuneError)
	}
	return utf8.Valid(text)
}

func (l *lineReader) encodingError(field string) error {
	encoding := "UTF-8"
	if l.encoding != "" {
		encoding = l.encoding
	}
	return fmt.Errorf("%.40q is not text in %s; %s", field, encoding, encodingAdvice)
}

// window keeps the bytes of the row that a parser is in, and fails before one too long fills memory.
type window struct {
	source io.Reader
	kept   []byte
	taken  int   // Bytes of kept that belong to earlier rows.
	offset int64 // Of kept[taken] in the source.
}

func (w *window) Read(p []byte) (int, error) {
	if len(w.kept)-w.taken > maxRowBytes {
		return 0, fmt.Errorf("a row is longer than the limit of %d bytes, or has a quote that is not closed", maxRowBytes)
	}
	if w.taken > 0 {
		w.kept, w.taken = slices.Delete(w.kept, 0, w.taken), 0
	}
	n, err := w.source.Read(p)
	w.kept = append(w.kept, p[:n]...)
	return n, err
}

// take returns the bytes from the end of the last row up to an offset. The next Read overwrites them.
func (w *window) take(end int64) []byte {
	row := w.kept[w.taken:][:end-w.offset]
	w.taken, w.offset = w.taken+len(row), end
	return row
}

// replacer turns one byte into another, and leaves bytes that are not valid text as they are.
type replacer struct {
	source           io.Reader
	old, replacement byte
}

func (r replacer) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	for i, c := range p[:n] {
		if c == r.old {
			p[i] = r.replacement
		}
	}
	return n, err
}
