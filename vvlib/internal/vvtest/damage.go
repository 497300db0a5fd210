package vvtest

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// withHeader changes a model's header, and leaves the archive sound.
func withHeader(t testing.TB, model []byte, change func(string) string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range Must(zip.NewReader(bytes.NewReader(model), int64(len(model))))(t).File {
		content := string(Must(io.ReadAll(Must(file.Open())(t)))(t))
		if file.Name == "model.json" {
			content = change(content)
		}
		Must(io.WriteString(Must(archive.CreateHeader(&zip.FileHeader{Name: file.Name}))(t), content))(t)
	}
	OK(t, archive.Close())
	return out.Bytes()
}

// Edited replaces text in a model's header.
func Edited(t testing.TB, model []byte, old, replacement string) []byte {
	t.Helper()
	return withHeader(t, model, func(header string) string { return strings.Replace(header, old, replacement, 1) })
}

// SurvivesEveryNumber puts absurd values in place of each whole number that describes
// a model. use loads it and predicts, and must neither panic nor allocate on its word.
func SurvivesEveryNumber(t *testing.T, model []byte, use func(io.Reader)) {
	t.Helper()
	var places [][]int
	withHeader(t, model, func(header string) string {
		description, _, _ := strings.Cut(header, `"members":[[`)
		places = regexp.MustCompile(`[:\[](\d+)[,\]}]`).FindAllStringSubmatchIndex(description, -1)
		return header
	})
	if len(places) == 0 {
		t.Fatal("the model's header has no numbers")
	}
	for _, at := range places {
		for _, value := range []string{"-1", "0", "100000000", "4611686018427387904"} {
			var context string
			damaged := withHeader(t, model, func(header string) string {
				context = header[max(0, at[2]-30):at[2]] + value
				return header[:at[2]] + value + header[at[3]:]
			})
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			use(bytes.NewReader(damaged))
			runtime.ReadMemStats(&after)
			if after.TotalAlloc-before.TotalAlloc > 1<<27 {
				t.Errorf("…%s made it allocate %d MiB", context, (after.TotalAlloc-before.TotalAlloc)>>20)
			}
		}
	}
}
