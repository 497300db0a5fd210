// Package notebook shows figures and tables in GoNB, and keeps what one cell
// fitted for the next. On an error its functions stop the cell.
package notebook

import (
	"encoding/base64"
	"fmt"
	"os"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/report"
)

// Must returns value, or stops the cell with the error.
func Must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		stop(err)
	}
}

// stop ends the cell with the message alone, where a panic would add a stack trace. Tests replace it.
var stop = func(err error) {
	fmt.Fprintln(os.Stderr, "Error:", err)
	os.Exit(1)
}

// display is the one way to the front end. It waits for GoNB to pass the output
// on, since GoNB drops whatever is still in its pipe when a cell's process ends.
func display(output *protocol.DisplayData) {
	gonbui.SendData(output)
	gonbui.Sync()
}

// displayHTML replaces the earlier output with the same id, unless id is empty.
func displayHTML(id, html string) {
	display(&protocol.DisplayData{Data: map[protocol.MIMEType]any{protocol.MIMETextHTML: html}, DisplayID: id})
}

// Show displays a figure.
func Show(f figure.Figure) {
	endProgress()
	display(&protocol.DisplayData{
		Data: map[protocol.MIMEType]any{
			protocol.MIMEImagePNG:  base64.StdEncoding.EncodeToString(Must(f.PNG())),
			protocol.MIMETextPlain: f.Description, // The exporter makes this the alt text.
		},
		Metadata: map[string]any{string(protocol.MIMEImagePNG): map[string]int{"width": f.ScreenWidth()}},
	})
}

// ShowTable displays a table.
func ShowTable(t report.Table) { showBlock(report.Block{Tables: []report.Table{t}}) }

// ShowReport displays the named blocks of a report.
func ShowReport(d report.Document, blocks ...string) {
	for _, b := range Must(d.Only(blocks...)).Blocks {
		showBlock(b)
	}
}

// showBlock sends a figure as an image of its own, which Git hosts display too.
func showBlock(b report.Block) {
	endProgress()
	f := b.Figure
	b.Figure = nil
	displayHTML("", Must(report.Document{Blocks: []report.Block{b}}.Fragment()))
	if f != nil {
		Show(*f)
	}
}
