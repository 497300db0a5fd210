package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vv/vv/vvlib/dataset"
)

// status shows progress on standard error: one line that changes on a terminal,
// and a line now and then in a log.
type status struct {
	to       io.Writer
	terminal bool
	last     time.Time
}

func newStatus(cmd *cobra.Command) *status {
	file, ok := cmd.ErrOrStderr().(*os.File)
	return &status{to: cmd.ErrOrStderr(), terminal: ok && term.IsTerminal(int(file.Fd())), last: time.Now()}
}

func (s *status) show(format string, args ...any) {
	prefix, suffix, pause := "", "\n", 10*time.Second
	if s.terminal {
		prefix, suffix, pause = "\r", "\x1b[K", 100*time.Millisecond
	}
	if time.Since(s.last) >= pause {
		s.last = time.Now()
		fmt.Fprint(s.to, prefix, fmt.Sprintf(format, args...), suffix)
	}
}

// note writes a line that stays.
func (s *status) note(format string, args ...any) {
	s.clear()
	fmt.Fprintf(s.to, format+"\n", args...)
}

func (s *status) clear() {
	if s.terminal {
		fmt.Fprint(s.to, "\r\x1b[K")
	}
}

// store is the default store, with its downloads shown.
func (s *status) store() dataset.Store {
	store := dataset.DefaultStore()
	store.Progress = func(file string, done, total int64) {
		if total < 0 {
			s.show("downloading %s: %.1f MB", file, float64(done)/1e6)
		} else {
			s.show("downloading %s: %.1f of %.1f MB", file, float64(done)/1e6, float64(total)/1e6)
		}
	}
	return store
}
