package vvtest

import (
	"runtime"
	"testing"
	"time"
)

// LeavesNothingBehind checks that many uses keep no more memory or goroutines alive than a few.
func LeavesNothingBehind(t *testing.T, use func()) {
	t.Helper()
	const few, many = 10, 90
	const mostMegabytes, mostGoroutines = 2, 10
	liveAfter := func(uses int) (megabytes float64, goroutines int) {
		for range uses {
			use()
		}
		for range 5 { // Cleanups free what the next cycle then collects.
			runtime.GC()
			time.Sleep(20 * time.Millisecond)
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6, runtime.NumGoroutine()
	}
	before, goroutinesBefore := liveAfter(few)
	after, goroutines := liveAfter(many)
	if after > before+mostMegabytes || goroutines > goroutinesBefore+mostGoroutines {
		t.Errorf("%d uses took the live heap from %.1f to %.1f MB, and the goroutines from %d to %d",
			many, before, after, goroutinesBefore, goroutines)
	}
}
