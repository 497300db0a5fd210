//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vv/vv/vvlib/study"
)

func start(t *testing.T, line string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), strings.Fields(line)...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return cmd
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCtrlCLeavesTheEarlierModelWhole(t *testing.T) {
	inFolderWithModel(t)
	model := string(must(os.ReadFile("model.vv")))
	cmd := start(t, "fit - --target y -o model.vv")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdin := must(cmd.StdinPipe())
	ok(t, cmd.Start())
	// More than a pipe holds, so the command is running by the time it is all taken.
	must(stdin.Write([]byte("x,y\n" + strings.Repeat("1,2\n3,5\n4,4\n", 20_000))))
	ok(t, stdin.Close())
	time.Sleep(300 * time.Millisecond)
	ok(t, cmd.Process.Signal(os.Interrupt))

	err := cmd.Wait()
	if cmd.ProcessState.ExitCode() != 130 || !strings.Contains(stderr.String(), "vv: interrupted") {
		t.Errorf("%v: %s", err, &stderr)
	}
	if string(must(os.ReadFile("model.vv"))) != model || len(must(os.ReadDir("."))) != 2 {
		t.Error("the folder changed")
	}
}

func TestCtrlCEndsACommandThatCannotBeCanceled(t *testing.T) {
	t.Chdir(t.TempDir())
	ok(t, syscall.Mkfifo("model.vv", 0o600))
	cmd := start(t, "info model.vv")
	ok(t, cmd.Start())
	pipe := must(os.OpenFile("model.vv", os.O_WRONLY, 0)) // This returns once the command has opened the other end.
	defer pipe.Close()
	ok(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", err)
	}
}

func TestTheOutputNeverReplacesStandardInput(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "x,y\n" + strings.Repeat("1,2\n3,5\n4,4\n", 10)
	write(t, "data.csv", text)
	file := must(os.Open("data.csv"))
	defer file.Close()
	for name, stdin := range map[string]io.Reader{"a file": file, "a pipe": strings.NewReader(text)} {
		cmd := start(t, "fit - --target y --steps 5 -o data.csv")
		cmd.Stdin = stdin
		message, _ := cmd.CombinedOutput()
		mentions(t, string(message), "would overwrite")
		if string(must(os.ReadFile("data.csv"))) != text {
			t.Fatalf("the table was lost, from %s", name)
		}
	}
}

func TestAKilledStudyResumesToTheSameResults(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = "reproduce uci --datasets concrete --methods normal,vap --trials 4 --budget quick --out "
	read := func(folder string) []study.Trial {
		var c study.Collection
		ok(t, c.Read(os.DirFS(folder), folder))
		return c[0].Trials
	}
	cmd := start(t, line+"killed")
	ok(t, cmd.Start())
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, err := os.Stat("killed/uci_trials.csv"); err == nil {
			break
		}
	}
	ok(t, cmd.Process.Kill())
	if cmd.Wait() == nil || len(read("killed")) == 8 {
		t.Fatal("the study ended before it was killed")
	}
	o := vv(t, "", "report killed")
	if o.status != 0 || !strings.Contains(o.stderr, "trials are missing") || !strings.Contains(o.stdout, "Missing: ") {
		t.Errorf("the report does not name what is missing: %.600v", o)
	}

	succeed(t, "", line+"killed")
	succeed(t, "", line+"whole")
	resumed := read("killed")
	for i, want := range read("whole") {
		for column, value := range want.Values {
			if got := resumed[i].Values[column]; got != value && column != "seconds" {
				t.Errorf("%v, %s: %s after resuming, and %s without", want.Key, column, got, value)
			}
		}
	}
}
