// Package backend chooses what runs the graphs: XLA on a GPU or a CPU where its
// plugin is installed, or GoMLX's Go backend, which is built in.
//
// GOMLX_BACKEND overrides every choice. Nothing here downloads a plugin, except Install.
package backend

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
)

// The backends that a choice can name.
const (
	builtIn = gobackend.BackendName
	xlaCPU  = "xla:cpu"
	xlaCUDA = "xla:cuda"
)

// ForPrediction returns the Go backend, which has predicted before XLA has compiled.
func ForPrediction() (compute.Backend, error) {
	return open(choice{config: cmp.Or(os.Getenv(compute.ConfigEnvVar), builtIn)})
}

// Name is a short name for records: go, go-simd, xla:cpu or xla:cuda.
func Name(b compute.Backend) string {
	if platform := xlaPlatform(b); platform != "" {
		return "xla:" + platform
	}
	if vectorKernels {
		return "go-simd"
	}
	return "go"
}

// choice is one of the process's backends.
type choice struct {
	config string // As in GOMLX_BACKEND.
	// allCores lets the Go backend spread a call over the cores. Otherwise each call has
	// one: models then train side by side, and sums are taken in one order.
	allCores bool
	// worker, counting from 1, asks for a client of XLA's with one thread, for that worker
	// alone. Models that share a client take twice as long, waiting on its threads.
	worker int
}

// opened holds the backends, and the reasons why others did not start. Its lock
// also guards the loading of plugins, for which go-xla fills globals with no guard of its own.
var opened = struct {
	sync.Mutex
	backends map[choice]compute.Backend
	failures map[choice]error
	noted    map[string]bool
}{backends: map[choice]compute.Backend{}, failures: map[choice]error{}, noted: map[string]bool{}}

func open(c choice) (compute.Backend, error) {
	opened.Lock()
	defer opened.Unlock()
	if opened.backends[c] == nil && opened.failures[c] == nil {
		opened.backends[c], opened.failures[c] = c.start()
	}
	return opened.backends[c], opened.failures[c]
}

func (c choice) start() (compute.Backend, error) {
	name, options, _ := strings.Cut(c.config, ":")
	switch {
	case !slices.Contains(compute.List(), name):
		return nil, fmt.Errorf("unknown backend %q; this build has %s", c.config, available)
	case c.config == builtIn && c.allCores:
		return compute.NewWithConfig("go:ops_sequential")
	case c.config == builtIn:
		return compute.NewWithConfig("go:intra_call_parallelism=1,ops_sequential")
	case name == builtIn:
		return compute.NewWithConfig(c.config)
	}
	const threads = "PJRT_NPROC" // Only this variable sets a client's threads.
	if _, set := os.LookupEnv(threads); c.worker > 0 && !set {
		if err := os.Setenv(threads, "1"); err != nil {
			return nil, err
		}
		defer os.Unsetenv(threads)
	}
	b, err := startXLA(options)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", c.config, err)
	}
	return b, nil
}

// notes is where a user learns that training is slower than it could be.
var notes io.Writer = os.Stderr

// note says something once in a process.
func note(text string) {
	opened.Lock()
	defer opened.Unlock()
	if !opened.noted[text] {
		fmt.Fprintln(notes, "note:", text)
	}
	opened.noted[text] = true
}
