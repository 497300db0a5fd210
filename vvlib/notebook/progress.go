package notebook

import (
	"fmt"
	"html"
	"time"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/vv/vv/vvlib/train"
)

// sharedBar is the line of the fits that use Progress, or nil if there is none yet.
var sharedBar *bar

// Progress shows the steps of any fit. All such fits of a cell share one line,
// which gives way to their total time when the cell next shows something.
func Progress(title string) func(train.Progress) {
	if sharedBar == nil {
		sharedBar = new(newBar(""))
	}
	b := *sharedBar
	b.title = title
	return b.steps
}

func endProgress() {
	if sharedBar != nil {
		displayHTML(sharedBar.id, fmt.Sprintf("Trained live, in %.0f s.", time.Since(sharedBar.began).Seconds()))
		sharedBar = nil
	}
}

// bar is a line of output that changes in place.
type bar struct {
	id, title string
	began     time.Time
}

func newBar(title string) bar { return bar{id: gonbui.UniqueId(), title: title, began: time.Now()} }

func (b bar) show(done, total int, text string) {
	const line = `<b>%s</b> <progress value="%d" max="%d"></progress> %s`
	displayHTML(b.id, fmt.Sprintf(line, html.EscapeString(b.title), done, total, html.EscapeString(text)))
}

func (b bar) steps(p train.Progress) { b.show(p.Step, p.Steps, fmt.Sprint("step ", p.Step)) }

func (b bar) finish(text string) {
	const line = "<b>%s</b>, live, %.0f s: %s"
	seconds := time.Since(b.began).Seconds()
	displayHTML(b.id, fmt.Sprintf(line, html.EscapeString(b.title), seconds, html.EscapeString(text)))
}
