package vae_test

import (
	"bytes"
	"io"
	"os"
	"testing"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/vae"
)

func loadAndUse(t *testing.T, from io.Reader) {
	t.Helper()
	if model, err := vae.Load(from); err == nil {
		_, _ = model.Reconstruct(t.Context(), plain(1, 1))
		_, _, _ = model.Anomalies(t.Context(), plain(1, 1))
		_, _ = model.Sample(t.Context(), 1, 1)
	}
}

func TestNoNumberInAHeaderIsTrusted(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	good := vvtest.Must(os.ReadFile("testdata/format2.vv"))(t)
	vvtest.SurvivesEveryNumber(t, good, func(from io.Reader) { loadAndUse(t, from) })
}

func TestModelsThatAreDroppedLeaveNothingBehind(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	good := vvtest.Must(os.ReadFile("testdata/format1.vv"))(t)
	vvtest.LeavesNothingBehind(t, func() { loadAndUse(t, bytes.NewReader(good)) })
}

func FuzzLoad(f *testing.F) {
	f.Setenv("GOMLX_BACKEND", "go")
	good := vvtest.Must(os.ReadFile("testdata/format1.vv"))(f)
	f.Add(`"v3ae-gamma"`, `"detlefsen"`)
	f.Add(`"hidden":[16]`, `"hidden":[],"posterior":"vgp"`)
	f.Add(`"size"`, `"code_prior":{"mean":[0]},"size"`)
	f.Add(`"size"`, `"usual":{"measures":{}},"size"`)
	f.Fuzz(func(t *testing.T, old, replacement string) {
		loadAndUse(t, bytes.NewReader(vvtest.Edited(t, good, old, replacement)))
	})
}
