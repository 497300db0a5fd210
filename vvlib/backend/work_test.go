package backend

import (
	"strings"
	"testing"
)

func TestTheChoiceFollowsTheWork(t *testing.T) {
	defer func(was bool) { hasAVX512 = was }(hasAVX512)
	const anyPlugin = "cuda cpu"
	for name, c := range map[string]struct {
		work         Work
		avx2, avx512 string
	}{
		"unknown":            {Work{}, anyPlugin, anyPlugin},
		"a short regression": {Work{Weights: 2000, Rows: 256, Steps: 3000}, "", ""},
		"a long regression":  {Work{Weights: 2000, Rows: 256, Steps: 100_000}, anyPlugin, anyPlugin},
		"a long ensemble":    {Work{Weights: 45_000, Rows: 128, Steps: 30_000}, anyPlugin, "cuda"},
		"a VAE of one code":  {Work{Weights: 2e6, Rows: 256, Steps: 5000}, anyPlugin, anyPlugin},
		"a VAE of 20 codes":  {Work{Weights: 2e6, Rows: 20 * 256}, anyPlugin, "cuda"},
	} {
		for avx512, want := range map[bool]string{false: c.avx2, true: c.avx512} {
			hasAVX512 = avx512
			if !vectorKernels {
				want = anyPlugin
			}
			if got := strings.Join(c.work.preferences(), " "); got != want {
				t.Errorf("%s, with AVX-512 %t, prefers %q to the Go backend; want %q", name, avx512, got, want)
			}
		}
	}
}
