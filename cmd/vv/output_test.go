package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutputsThatCannotBeWrittenAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "file", "")
	if err := os.Mkdir("pictures", 0o777); err != nil {
		t.Fatal(err)
	}
	write(t, "pictures/a.png", "")
	for want, err := range map[string]error{
		"has no name":     checkOutput(""),
		"is a folder":     checkOutput("pictures"),
		"no folder":       checkOutput("file/model.vv"),
		"cannot write xx": checkOutput(strings.Repeat("x", 300)),
		"regular file":    checkOutput(os.DevNull),
		"overwrite":       checkOutput("pictures/a.png", "pictures"),
		"is not a folder": checkOutputFolder("file", nil, nil),
		"cannot write fi": checkOutputFolder("file/a/b", nil, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	for _, err := range []error{checkOutput("file"), checkOutput("new", "file"), checkOutputFolder("a/b/c", nil, nil)} {
		if err != nil {
			t.Error(err)
		}
	}
	if left := must(filepath.Glob("*")); len(left) != 2 {
		t.Errorf("the checks left %q", left)
	}
}

func TestTheTableFlagsReachTheReader(t *testing.T) {
	inFolderWithModel(t)
	want := succeed(t, "x\n10\n20\n", "predict model.vv -")
	const windows = "x;Gr\xf6\xdfe\n10;1\n20;2\nSumme;3\n"
	mentions(t, vv(t, windows, "predict model.vv -").stderr, "row 1, column 2", "--encoding")
	got := vv(t, windows, "predict model.vv - --encoding windows-1252")
	if got.stdout != want {
		t.Errorf("got %+v, want %q", got, want)
	}
	mentions(t, got.stderr, "note: standard input: row 4 is a total")
	mentions(t, vv(t, "x\n10\n", "predict model.vv - --header=no").stderr, "it has no header")

	for _, name := range []string{"fit", "predict", "check", "compare", "suggest", "explain"} {
		mentions(t, succeed(t, "", name+" --help"), "--encoding", "--sheet", "--header")
	}
}
