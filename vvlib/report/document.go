// Package report turns results into documents: the paper's tables and figures
// beside the published ones, and the checks of one model.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/internal/atomicfile"
)

// Document is a report in no format yet. All its strings are plain text, which
// each format escapes.
type Document struct {
	Title  string
	Blocks []Block

	// Records, unless nil, is what the CSV format holds in place of the tables: a
	// header, then rows for programs.
	Records [][]string

	// cells is the rows of cells.csv, in a report on a study.Collection.
	cells [][]string
}

// Block is a part of a document. Any of its fields may be empty.
type Block struct {
	// Name picks the block out, and names its figure's file.
	Name    string
	Heading string
	Text    string
	Alert   bool // Draws the eye to the heading and text, where the format has colour.
	Tables  []Table
	Figure  *figure.Figure

	part       string // If not empty, the title of a part of the document, which begins here.
	conditions string // The protocol and budget that Heading ends with.
}

// Table is rows of cells under a header.
type Table struct {
	Header []string
	Rows   [][]Cell
}

// Add appends a row of plain cells.
func (t *Table) Add(texts ...string) { t.Rows = append(t.Rows, plainCells(texts...)) }

// Cell is text, with a smaller note below it.
type Cell struct {
	Text, Note   string
	Bold, Italic bool
	Alert        bool    // Draws the eye, where the format has colour.
	Bar          float64 // From 0 to 1; HTML draws it.
}

func plainCells(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// Only keeps the named blocks, and drops the title.
func (d Document) Only(names ...string) (Document, error) {
	var part Document
	for _, name := range names {
		i := slices.IndexFunc(d.Blocks, func(b Block) bool { return b.Name == name })
		if i < 0 {
			return part, fmt.Errorf("the report has no part named %q", name)
		}
		part.Blocks = append(part.Blocks, d.Blocks[i])
	}
	return part, nil
}

// writers has each format, by its file extension.
var writers = map[string]func(Document, io.Writer) error{
	"html": Document.writeHTML,
	"md":   Document.writeMarkdown,
	"tex":  Document.writeLaTeX,
	"csv":  Document.writeCSV,
}

// Render writes the document as "html", "md", "tex" or "csv". HTML holds its
// figures, Markdown and LaTeX link to them, and CSV has only the tables.
func (d Document) Render(to io.Writer, format string) error {
	write, ok := writers[format]
	if !ok {
		return fmt.Errorf("unknown format %q; the formats are html, md, tex and csv", format)
	}
	return write(d, to)
}

// SaveFile is Render to a file, which it replaces whole or leaves as it was.
func (d Document) SaveFile(path, format string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return d.Render(w, format) })
}

// SaveFolder writes report.html, .md, .tex and .csv, and the figures that they link
// to. A report from ForCollection adds cells.csv, with one row for each cell of its tables.
func (d Document) SaveFolder(folder string) error {
	if err := atomicfile.MkdirAll(folder); err != nil {
		return err
	}
	for _, b := range d.Blocks {
		if b.Figure == nil {
			continue
		}
		image, err := b.Figure.PNG()
		if err != nil {
			return err
		}
		if err := atomicfile.WriteBytes(filepath.Join(folder, b.Name+".png"), image); err != nil {
			return err
		}
	}
	for format := range writers {
		if err := d.SaveFile(filepath.Join(folder, "report."+format), format); err != nil {
			return err
		}
	}
	if d.cells == nil {
		return nil
	}
	return atomicfile.Write(filepath.Join(folder, "cells.csv"), d.writeCells)
}
