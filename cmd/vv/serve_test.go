//go:build unix

package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestServeAnswersAsPredictDoesUntilASignal(t *testing.T) {
	inFolderWithModel(t)
	const rows = "id,x\n007,10\n008,50\n"
	for signal, status := range map[os.Signal]int{syscall.SIGTERM: 0, os.Interrupt: 130} {
		cmd := start(t, "serve model.vv --listen 127.0.0.1:0 --keep id")
		stderr := must(cmd.StderrPipe())
		ok(t, cmd.Start())
		_, address, _ := strings.Cut(must(bufio.NewReader(stderr).ReadString('\n')), " on ")

		answer := must(http.Post(strings.TrimSpace(address)+"/predict?above=40", "text/csv", strings.NewReader(rows)))
		served := string(must(io.ReadAll(answer.Body)))
		ok(t, answer.Body.Close())
		if want := succeed(t, rows, "predict model.vv - --keep id --above 40"); served != want {
			t.Errorf("served %q, and predict wrote %q", served, want)
		}
		ok(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("after %v: %v", signal, err)
		}
	}
	mentions(t, succeed(t, "", "serve --help"), `(default "127.0.0.1:8080")`)
}
