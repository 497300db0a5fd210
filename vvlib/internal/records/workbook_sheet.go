package records

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// The size of a sheet, by the format's own limits.
const (
	maxSheetRows    = 1 << 20
	maxSheetColumns = 1 << 14
)

func (w *workbook) openSheet(sheet sheetEntry) (*Source, error) {
	layout, err := w.readLayout(sheet.part)
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	return w.newSheetSource(sheet, layout)
}

func (w *workbook) newSheetSource(sheet sheetEntry, layout sheetLayout) (*Source, error) {
	content, err := w.open(sheet.part)
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	s := &sheetReader{book: w, decoder: xml.NewDecoder(content), layout: layout}
	s.source = &Source{Layout: Sheet, read: s.read}
	return s.source, nil
}

// sheetReader reads the rows of one sheet as they are unpacked.
type sheetReader struct {
	source  *Source
	book    *workbook
	decoder *xml.Decoder
	layout  sheetLayout
	cells   []Cell
	line    int  // Of the last row that was read.
	ended   bool // The rows have ended.
}

func (s *sheetReader) read() (Record, error) {
	above := s.line
	for !s.ended {
		if err := s.readRow(); err != nil {
			return Record{}, damagedWorkbook(fmt.Errorf("after row %d: %s", above, err.Error()))
		}
		switch {
		case s.ended:
		case s.layout.totals[s.line]:
			note := fmt.Sprintf("row %d is the totals row of a table, and is left out", s.line)
			s.source.Notes = append(s.source.Notes, note)
			above = s.line
		default:
			s.cells = s.layout.merges.fill(s.cells, s.line)
			return Record{Cells: s.cells, Line: s.line, EmptyBefore: s.line - above - 1}, nil
		}
	}
	return Record{}, io.EOF
}

// readRow reads to the end of the next row, or of the last.
func (s *sheetReader) readRow() error {
	s.cells = s.cells[:0]
	column := 0
	for {
		token, err := s.decoder.RawToken()
		if err != nil {
			return err
		}
		switch element := token.(type) {
		case xml.StartElement:
			switch element.Name.Local {
			case "row":
				err = s.beginRow(element)
			case "c":
				column, err = s.readCell(element, column)
			}
		case xml.EndElement:
			s.ended = element.Name.Local == "sheetData"
			if s.ended || element.Name.Local == "row" {
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
}

func (s *sheetReader) beginRow(element xml.StartElement) error {
	line := s.line + 1
	if number := attribute(element, "r"); number != "" {
		line, _ = strconv.Atoi(number)
	}
	if line <= s.line || line > maxSheetRows {
		return errors.New("its rows are out of order")
	}
	s.line = line
	return nil
}

// readCell reads a cell, which stands in the given column unless it names its own. It returns the column after.
func (s *sheetReader) readCell(element xml.StartElement, column int) (int, error) {
	if reference := attribute(element, "r"); reference != "" {
		column, _ = parseReference(reference)
	}
	if column < 0 || column >= maxSheetColumns {
		return 0, errors.New("a cell lies outside the sheet")
	}
	raw := rawCell{kind: attribute(element, "t")}
	if style := attribute(element, "s"); style != "" {
		raw.style, _ = strconv.Atoi(style)
	}
	if err := s.readContent(&raw); err != nil {
		return 0, err
	}
	cell, err := s.book.cell(raw)
	if !cell.Empty() {
		s.cells = grown(s.cells, column+1)
		s.cells[column] = cell
	}
	return column + 1, err
}

// readContent reads to the end of a cell.
func (s *sheetReader) readContent(raw *rawCell) error {
	inside, phonetic := "", false // Phonetic runs are reading aids above Japanese text.
	for {
		token, err := s.decoder.RawToken()
		if err != nil {
			return err
		}
		switch element := token.(type) {
		case xml.StartElement:
			inside = element.Name.Local
			phonetic = phonetic || inside == "rPh"
			raw.hasFormula = raw.hasFormula || inside == "f"
			raw.hasValue = raw.hasValue || inside == "v"
		case xml.EndElement:
			inside = ""
			if element.Name.Local == "c" {
				return nil
			}
		case xml.CharData:
			switch {
			case inside == "v":
				raw.value = string(element)
			case inside == "f":
				raw.formula = string(element)
			case inside == "t" && !phonetic:
				raw.inline.Runs = append(raw.inline.Runs, string(element))
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// grown adds empty cells until there are at least n.
func grown(cells []Cell, n int) []Cell { return append(cells, make([]Cell, max(0, n-len(cells)))...) }

// parseReference reads one such as AB12 as a column from 0 and a row from 1. The column is −1 if it has none.
func parseReference(reference string) (column, row int) {
	const mostLetters = 3
	letters := 0
	for letters < min(len(reference), mostLetters) && 'A' <= reference[letters] && reference[letters] <= 'Z' {
		column = 26*column + int(reference[letters]-'A') + 1
		letters++
	}
	row, _ = strconv.Atoi(reference[letters:])
	return column - 1, row
}
