package report

import (
	"io"

	"github.com/vv/vv/vvlib/study"
)

// Format goes, with all else in this file, as soon as its callers use Render and SaveFile.
type Format string

// The formats.
const (
	HTML     Format = "html"
	Markdown Format = "md"
)

// Validate refuses an unknown format.
func (f Format) Validate() error { return Document{}.Write(io.Discard, f) }

// Write is Render.
func (d Document) Write(to io.Writer, f Format) error { return d.Render(to, string(f)) }

// WriteFile is SaveFile.
func (d Document) WriteFile(path string, f Format) error { return d.SaveFile(path, string(f)) }

// WriteAll is SaveFolder.
func WriteAll(folder string, c study.Collection) error { return ForCollection(c).SaveFolder(folder) }

// Cells is plainCells.
func Cells(texts ...string) []Cell { return plainCells(texts...) }
