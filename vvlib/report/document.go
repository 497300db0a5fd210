// Package report turns results into documents: the paper's tables and figures
// beside the published ones, and the checks of one model.
package report

import (
	"fmt"
	"io"
	"os"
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
}

// Block is a part of a document. Any of its fields may be empty.
type Block struct {
	// Name picks the block out, and names its figure's file.
	Name    string
	Heading string
	Text    string
	Tables  []Table
	Figure  *figure.Figure
}

// Table is rows of cells under a header.
type Table struct {
	Header []string
	Rows   [][]Cell
}

// Cell is text, with a smaller note below it.
type Cell struct {
	Text, Note   string
	Bold, Italic bool
	Alert        bool    // Draws the eye, where the format has colour.
	Bar          float64 // From 0 to 1; HTML draws it.
}

// Cells makes a row of plain cells.
func Cells(texts ...string) []Cell {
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

// Format is a way to write a document. Its value is the file extension.
type Format string

// HTML holds its figures. Markdown and LaTeX link to them, and CSV has only tables.
const (
	HTML     Format = "html"
	Markdown Format = "md"
	LaTeX    Format = "tex"
	CSV      Format = "csv"
)

// Write writes the document.
func (d Document) Write(to io.Writer, format Format) error {
	switch format {
	case HTML:
		return d.writeHTML(to, "page")
	case Markdown:
		return d.writeMarkdown(to)
	case LaTeX:
		return d.writeLaTeX(to)
	case CSV:
		return d.writeCSV(to)
	}
	return format.Validate()
}

// Validate refuses a format that is none of the four.
func (f Format) Validate() error {
	if slices.Contains([]Format{HTML, Markdown, LaTeX, CSV}, f) {
		return nil
	}
	return fmt.Errorf("unknown format %q; the formats are html, md, tex and csv", f)
}

// WriteFile replaces a file whole, or leaves it as it was.
func (d Document) WriteFile(path string, format Format) error {
	return atomicfile.Write(path, func(w io.Writer) error { return d.Write(w, format) })
}

// WriteFolder writes report.html, .md, .tex and .csv, and the figures that they link to.
func (d Document) WriteFolder(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, b := range d.Blocks {
		if b.Figure == nil {
			continue
		}
		image, err := b.Figure.PNG()
		if err == nil {
			err = atomicfile.WriteBytes(filepath.Join(folder, b.Name+".png"), image)
		}
		if err != nil {
			return err
		}
	}
	for _, format := range []Format{HTML, Markdown, LaTeX, CSV} {
		if err := d.WriteFile(filepath.Join(folder, "report."+string(format)), format); err != nil {
			return err
		}
	}
	return nil
}
