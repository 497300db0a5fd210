package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// record is one row of the source, with its cells trimmed.
type record struct {
	shown []string // How a workbook displays the cells, for its first rows.
	cells []string
	line  int
}

// records yields the rows of a source, and io.EOF after the last.
type records func() (record, error)

// nextFilled skips rows that are empty.
func (next records) nextFilled() (record, error) {
	for {
		r, err := next()
		if err != nil {
			return r, err
		}
		for i, cell := range r.cells {
			r.cells[i] = strings.TrimSpace(cell)
		}
		if r.width() > 0 {
			return r, nil
		}
	}
}

// width leaves out empty cells at the end.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

const (
	// headBytes is how much text decides the separator. It is also the longest row.
	headBytes = 1 << 20
	// maxWorkbookBytes bounds a workbook, packed or unpacked.
	maxWorkbookBytes = 1 << 30

	whitespace = ' '
	worksheet  = 0 // Stands for the separator of a table that has none.
)

// openRecords recognises a workbook by its first bytes, and takes anything else for text.
func openRecords(source io.Reader) (next records, separator rune, err error) {
	raw := bufio.NewReader(source)
	switch magic, _ := raw.Peek(4); string(magic) {
	case "PK\x03\x04":
		next, err = workbookRecords(raw)
		return next, worksheet, err
	case "\xd0\xcf\x11\xe0":
		return nil, 0, errors.New("this is an old .xls or an encrypted workbook; save it as plain .xlsx or as CSV")
	}
	text := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(unicode.UTF8.NewDecoder())), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, 0, errors.New("this is neither text nor an .xlsx workbook; save it as CSV in UTF-8")
	}
	var lines io.Reader = text
	if bytes.IndexByte(head, '\n') < 0 { // Excel's "CSV (Macintosh)" ends lines with a bare return.
		head, lines = bytes.ReplaceAll(head, []byte("\r"), []byte("\n")), replaced(text, '\r', '\n')
	}
	separator = findSeparator(head)
	return textRecords(&lineLimit{source: lines}, separator), separator, nil
}

func replaced(text io.Reader, old, replacement rune) io.Reader {
	return transform.NewReader(text, runes.Map(func(r rune) rune {
		if r == old {
			return replacement
		}
		return r
	}))
}

func textRecords(text io.Reader, separator rune) records {
	if separator == whitespace {
		text = replaced(text, '\t', ' ')
	}
	reader := csv.NewReader(text)
	// Trimming would swallow the empty cells between tabs.
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return func() (record, error) {
		cells, err := reader.Read()
		if failure, ok := errors.AsType[*csv.ParseError](err); ok {
			return record{}, fmt.Errorf("row %d, column %d: %w", failure.StartLine, len(cells)+1, failure.Err)
		} else if err != nil {
			return record{}, err
		}
		line, _ := reader.FieldPos(0)
		return record{cells: cells, line: line}, nil
	}
}

// lineLimit fails on a line too long to be a row, before it fills memory.
type lineLimit struct {
	source io.Reader
	length int
}

func (l *lineLimit) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	l.length += n
	if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
		l.length = n - end
	}
	if l.length > headBytes {
		return 0, fmt.Errorf("a row is longer than the limit of %d bytes", headBytes)
	}
	return n, err
}

// workbookRecords reads the first sheet.
func workbookRecords(source io.Reader) (records, error) {
	options := excelize.Options{RawCellValue: true, UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes}
	book, err := excelize.OpenReader(io.LimitReader(source, maxWorkbookBytes), options)
	if err != nil {
		return nil, fmt.Errorf("cannot read it as an .xlsx workbook: %w", err)
	}
	rows, err := book.Rows(book.GetSheetName(0))
	if err != nil {
		return nil, fmt.Errorf("cannot read it as an .xlsx workbook: %w", err)
	}
	shown, err := book.Rows(book.GetSheetName(0))
	if err != nil {
		return nil, err
	}
	line := 0
	return func() (record, error) {
		if !rows.Next() {
			if err := errors.Join(rows.Error(), rows.Close(), shown.Close(), book.Close()); err != nil {
				return record{}, err
			}
			return record{}, io.EOF
		}
		line++
		r := record{line: line}
		if r.cells, err = rows.Columns(options); err == nil && line <= headRows && shown.Next() {
			r.shown, err = shown.Columns(excelize.Options{})
		}
		return r, err
	}, nil
}
