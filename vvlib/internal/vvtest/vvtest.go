// Package vvtest holds what the tests of several packages share.
package vvtest

import (
	"embed"
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/numtext"
)

// Must returns a function that fails the test on an error: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%.1000v", err)
		}
		return value
	}
}

// OK fails the test on an error.
func OK(t testing.TB, err error) {
	t.Helper()
	Must(0, err)(t)
}

// Fails checks that err mentions each of the words.
func Fails(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one that mentions %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("error %.500q does not mention %q", err, word)
		}
	}
}

// Near checks that got is within tolerance of want. NaN is near nothing.
func Near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.12g, want %.12g ± %.3g", what, got, want, tolerance)
	}
}

// Backend is the backend under test, which GOMLX_BACKEND selects.
func Backend(t testing.TB) compute.Backend {
	t.Helper()
	return Must(backend.For(backend.Work{}))(t)
}

// XLA returns XLA's CPU backend, or skips the test.
func XLA(t testing.TB) compute.Backend {
	t.Helper()
	if !slices.ContainsFunc(backend.Plugins(), func(name string) bool { return strings.HasPrefix(name, "cpu") }) {
		t.Skip("no XLA CPU plugin: run `vv install cpu`, or set PJRT_PLUGIN_LIBRARY_PATH")
	}
	return Must(backend.For(backend.Work{Backend: "xla:cpu"}))(t)
}

// Go is the Go backend, on one core.
func Go(t testing.TB) compute.Backend {
	return Must(backend.For(backend.Work{Backend: "go"}))(t)
}

// Folder returns the folder that an environment variable names, or skips the test.
func Folder(t testing.TB, variable string) string {
	t.Helper()
	folder := os.Getenv(variable)
	if folder == "" {
		t.Skipf("%s is not set", variable)
	}
	return folder
}

//go:embed testdata/oracles/*.csv
var oracles embed.FS

// Row is a row of reference values, by column.
type Row map[string]string

// Number parses a column, and is NaN for text.
func (r Row) Number(column string) float64 { return numtext.Parse(r[column]) }

// Oracle reads a table of high-precision reference values.
func Oracle(t testing.TB, name string) []Row {
	t.Helper()
	content := Must(oracles.ReadFile("testdata/oracles/" + name + ".csv"))(t)
	lines := Must(csv.NewReader(strings.NewReader(string(content))).ReadAll())(t)
	rows := make([]Row, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = Row{}
		for j, column := range lines[0] {
			rows[i][column] = line[j]
		}
	}
	return rows
}
