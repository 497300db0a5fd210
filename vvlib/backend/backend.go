// Package backend chooses what runs the graphs: XLA on a GPU or a CPU where its
// plugin is installed, and otherwise GoMLX's Go backend, which is built in.
//
// GOMLX_BACKEND overrides every choice. Nothing here downloads a plugin, except Install.
package backend

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
)

// goConfig gives each call one core. Models then train side by side, and sums
// are taken in one order, so that a seed gives one result.
const goConfig = "go:intra_call_parallelism=1,ops_sequential"

func trainingConfig() string {
	if config := os.Getenv(compute.ConfigEnvVar); config != "" {
		return config
	}
	for _, kind := range []string{"cuda", "cpu"} {
		if slices.ContainsFunc(Plugins(), func(name string) bool { return strings.HasPrefix(name, kind) }) {
			return "xla:" + kind
		}
	}
	return gobackend.BackendName
}

// ForPrediction returns the Go backend, which has predicted before XLA has compiled.
func ForPrediction() (compute.Backend, error) {
	if config := os.Getenv(compute.ConfigEnvVar); config != "" {
		return open(config, shared)
	}
	return open(gobackend.BackendName, shared)
}

const shared = -1

type key struct {
	config string
	worker int
}

var opened = struct {
	sync.Mutex
	backends map[key]compute.Backend
}{backends: map[key]compute.Backend{}}

func open(config string, worker int) (compute.Backend, error) {
	opened.Lock()
	defer opened.Unlock()
	if b, ok := opened.backends[key{config, worker}]; ok {
		return b, nil
	}
	// Models that share one XLA client take twice as long, waiting on its threads.
	// So a worker gets a client of one thread, which only this variable can ask for.
	const threads = "PJRT_NPROC"
	if _, set := os.LookupEnv(threads); worker != shared && !set {
		if err := os.Setenv(threads, "1"); err != nil {
			return nil, err
		}
		defer os.Unsetenv(threads)
	}
	name, _, _ := strings.Cut(config, ":")
	if !slices.Contains(compute.List(), name) {
		return nil, fmt.Errorf("unknown backend %q; this build has %s", config, builtIn)
	}
	full := config
	switch config {
	case gobackend.BackendName:
		full = goConfig
	case "xla:cuda":
		full += ",notf32" // TF32 keeps three digits, too few for the Gamma quantile.
	}
	b, err := compute.NewWithConfig(full)
	if err != nil {
		const remedy = "`vv install` gets XLA's plugins; GOMLX_BACKEND=go needs none"
		return nil, fmt.Errorf("cannot start backend %q (%s): %w", config, remedy, err)
	}
	opened.backends[key{config, worker}] = b
	return b, nil
}

// Name is a short name for records: go, go-simd, xla:cpu or xla:cuda.
func Name(b compute.Backend) string {
	if xla, ok := b.(interface{ IsCPU() bool }); ok {
		if xla.IsCPU() {
			return "xla:cpu"
		}
		return "xla:cuda"
	}
	if vectorKernels {
		return "go-simd"
	}
	return "go"
}

// advise is called before long work. If b could be much faster, it says so on
// standard error, once in a process.
func advise(b compute.Backend) {
	if Name(b) == "go" {
		adviseOnce()
	}
}

var adviseOnce = sync.OnceFunc(func() {
	fmt.Fprintln(os.Stderr,
		"note: this build of vv has no vector kernels; with GOEXPERIMENT=simd it trains several times faster")
})
