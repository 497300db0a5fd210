//go:build cgo

package backend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gomlx/go-xla/installer"
	"github.com/gomlx/go-xla/pjrt"

	"github.com/vv/vv/vvlib/internal/parallel"
)

// retryPauses are the waits before the second and third tries of a download.
var retryPauses = []time.Duration{time.Second, 4 * time.Second}

// Install makes sure that the "cpu" or "cuda" plugin is in place and starts, and returns its path.
// Where it is missing or damaged, go-xla's installer downloads it: into the first folder of
// PJRT_PLUGIN_LIBRARY_PATH if that is set, and otherwise into go-xla's folder below the user's home.
func Install(ctx context.Context, name string) (path string, err error) {
	install, known := map[string]func(folder string) (string, error){"cpu": installCPU, "cuda": installCUDA}[name]
	folders := pluginFolders()
	switch {
	case !known:
		return "", fmt.Errorf("unknown plugin %q; the plugins are cpu and cuda", name)
	case name == "cuda" && !hasGPU():
		return "", errNoGPU
	case len(folders) == 0:
		return "", fmt.Errorf("%s is empty, so vv would not find the plugin", pjrt.PJRTPluginPathsEnv)
	}
	for _, path := range pluginPaths(name) {
		if verify(path) == nil {
			return path, nil
		}
	}
	folder, err := filepath.Abs(folders[0])
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}

	path, err = parallel.UnlessCanceled(ctx, func() (string, error) {
		path, err := install(folder)
		for _, pause := range retryPauses {
			if err != nil && !errors.Is(err, errCannotStart) && ctx.Err() == nil {
				time.Sleep(pause)
				path, err = install(folder)
			}
		}
		return path, err
	})
	if err != nil {
		return "", fmt.Errorf("cannot install the %s plugin: %w", name, err)
	}
	opened.Lock()
	defer opened.Unlock()
	clear(opened.failures)
	return path, nil
}

var (
	errNoGPU       = errors.New("the cuda plugin needs Linux on amd64 and an NVIDIA GPU, and none was found")
	errCannotStart = errors.New("the download does not start here")
)

// verify starts a plugin. It is a variable for tests.
var verify = func(path string) error {
	opened.Lock()
	defer opened.Unlock()
	b, err := load(path, "")
	if err == nil {
		b.Finalize()
	}
	return err
}

// installCPU moves the plugin into the folder only once it has started.
func installCPU(folder string) (path string, err error) {
	staging, err := os.MkdirTemp(folder, ".install-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	// The installer keeps whatever a server sends, be it an error page, and would use it for ever.
	forgetDownloads()
	defer forgetDownloads()
	platform := runtime.GOOS + "_" + runtime.GOARCH
	if err := installer.CPUInstall(platform, pjrt.DefaultCPUVersion, staging, true, installer.Quiet); err != nil {
		return "", err
	}

	entries, err := os.ReadDir(staging)
	if err != nil {
		return "", err
	}
	first := slices.IndexFunc(entries, func(e os.DirEntry) bool { return pluginFile.MatchString(e.Name()) })
	if first < 0 {
		return "", errors.New("the download holds no plugin")
	}
	if err := verify(filepath.Join(staging, entries[first].Name())); err != nil {
		return "", fmt.Errorf("%w: %w", errCannotStart, err)
	}
	for _, entry := range slices.Backward(entries) { // The plugin comes before the link to it.
		if err := os.Rename(filepath.Join(staging, entry.Name()), filepath.Join(folder, entry.Name())); err != nil {
			return "", err
		}
	}
	return filepath.Join(folder, entries[first].Name()), nil
}

// forgetDownloads removes the CPU plugin's archives from go-xla's cache.
func forgetDownloads() {
	prefix, _, err := installer.GetCachePath(pjrt.DefaultCPUVersion + "_pjrt_cpu_")
	if err != nil {
		return // The installer reports this itself.
	}
	entries, _ := os.ReadDir(filepath.Dir(prefix))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(prefix)) {
			os.Remove(filepath.Join(filepath.Dir(prefix), entry.Name()))
		}
	}
}
