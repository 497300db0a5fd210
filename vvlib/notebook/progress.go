package notebook

import (
	"fmt"
	"html"
	"time"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/vv/vv/vvlib/train"
)

// Progress shows the steps of any fit. All such fits of a cell share one line,
// which gives way to their total time when the cell next shows something.
func Progress(title string) func(train.Progress) {
	if running == nil {
		running = new(newBar(""))
	}
	b := *running
	b.title = html.EscapeString(title)
	return b.steps
}

var running *bar

func endProgress() {
	if running != nil {
		gonbui.UpdateHTML(running.id, fmt.Sprintf("Trained live, in %.0f s.", time.Since(running.began).Seconds()))
		running = nil
	}
}

// bar is a line of output that changes in place.
type bar struct {
	id, title string
	began     time.Time
}

func newBar(title string) bar { return bar{gonbui.UniqueId(), html.EscapeString(title), time.Now()} }

func (b bar) show(done, total int, text string) {
	gonbui.UpdateHTML(b.id, fmt.Sprintf(`<b>%s</b> <progress value="%d" max="%d"></progress> %s`, b.title, done, total, html.EscapeString(text)))
}

func (b bar) steps(p train.Progress) { b.show(p.Step, p.Steps, fmt.Sprint("step ", p.Step)) }

func (b bar) finish(text string) {
	gonbui.UpdateHTML(b.id, fmt.Sprintf("<b>%s</b>, live, %.0f s: %s", b.title, time.Since(b.began).Seconds(), html.EscapeString(text)))
	gonbui.Sync()
}
