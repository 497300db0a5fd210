package vvlib_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib/internal/vvtest"
)

func TestTheReadmeShowsTheExampleThatRuns(t *testing.T) {
	words := func(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }
	shown := regexp.MustCompile("(?s)```go(.+?)```").FindSubmatch(vvtest.Must(os.ReadFile("../README.md"))(t))
	if shown == nil || !strings.Contains(words(vvtest.Must(os.ReadFile("example_test.go"))(t)), words(shown[1])) {
		t.Error("the README's Go code is not that of Example")
	}
}
