package backend

import (
	"fmt"
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// Machine describes the processor and the build, for records of runs.
func Machine() string {
	return fmt.Sprintf("%s, %d cores, %s/%s, %s",
		cpuid.CPU.BrandName, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
