//go:build cgo && linux

package backend

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
)

const cpuFile, cudaFile = "pjrt_c_api_cpu_plugin.so", "pjrt_c_api_cuda_plugin.so"

func replace[T any](t *testing.T, variable *T, value T) {
	was := *variable
	*variable = value
	t.Cleanup(func() { *variable = was })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// afresh gives a test an empty folder of plugins, no backends, and the notes that it causes.
func afresh(t *testing.T) (folder string, said *bytes.Buffer) {
	folder, said = t.TempDir(), &bytes.Buffer{}
	t.Setenv(pjrt.PJRTPluginPathsEnv, folder)
	t.Setenv("GOMLX_BACKEND", "")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	replace[io.Writer](t, &notes, said)
	replace(t, &opened.backends, map[choice]compute.Backend{})
	replace(t, &opened.failures, map[choice]error{})
	replace(t, &opened.noted, map[string]bool{noVectorKernels: true})
	return folder, said
}

func realPlugin(t *testing.T) string {
	paths := pluginPaths("cpu")
	if len(paths) == 0 {
		t.Skip("no XLA CPU plugin: run `vv install cpu`, or set PJRT_PLUGIN_LIBRARY_PATH")
	}
	return paths[0]
}

func TestADamagedPluginCostsOneLine(t *testing.T) {
	program, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	for damage, content := range map[string][]byte{
		"text": []byte("not a library"), "empty": nil, "cut short": program[:1<<16], "no plugin": program,
	} {
		t.Run(damage, func(t *testing.T) {
			folder, said := afresh(t)
			must(t, os.WriteFile(filepath.Join(folder, cpuFile), content, 0o666))
			must(t, Work{Models: 2}.OnWorkers(t.Context(), func(_ context.Context, b compute.Backend, _, _ int) error {
				if !strings.HasPrefix(Name(b), "go") {
					t.Errorf("training on %s", Name(b))
				}
				return nil
			}))
			if strings.Count(said.String(), "\n") != 1 || !strings.Contains(said.String(), cpuFile) {
				t.Errorf("the notes are %q", said)
			}
			if _, err := For(Work{Backend: xlaCPU}); err == nil || !strings.Contains(err.Error(), cpuFile) {
				t.Errorf("asked for by name, it gives the error %v", err)
			}
		})
	}
}

func TestAGPUPluginThatCannotStartLeavesTheCPUs(t *testing.T) {
	cpu := realPlugin(t)
	for gpu, wantLines := range map[bool]int{true: 1, false: 0} {
		folder, said := afresh(t)
		replace(t, &hasGPU, func() bool { return gpu })
		must(t, os.Symlink(cpu, filepath.Join(folder, cpuFile)))
		must(t, os.WriteFile(filepath.Join(folder, cudaFile), []byte("not a library"), 0o666))
		b, err := For(Work{})
		must(t, err)
		if Name(b) != xlaCPU || strings.Count(said.String(), "\n") != wantLines {
			t.Errorf("with a GPU: %t; training on %s, and the notes are %q", gpu, Name(b), said)
		}
	}
}

func TestEverySpellingIsNamedByItsDeviceAndHasNoTF32(t *testing.T) {
	cpu := realPlugin(t)
	folder, _ := afresh(t)
	unnamed, misleading := filepath.Join(folder, "plugin.so"), filepath.Join(folder, "nvidia", cpuFile)
	must(t, os.Mkdir(filepath.Dir(misleading), 0o777))
	must(t, errors.Join(os.Symlink(cpu, unnamed), os.Symlink(cpu, misleading)))
	for _, config := range []string{
		"xla", "xla:,tf32", "xla:cpu,tf32", "stablehlo:cpu,tf32=true", "hlo", "xla:" + unnamed + ",tf32", "xla:" + misleading,
	} {
		b, err := For(Work{Backend: config})
		must(t, err)
		if client, ok := b.(*xla.Backend); !ok || client.DotGeneralUseTF32 || Name(b) != xlaCPU {
			t.Errorf("%s is %s, or has TF32 on", config, Name(b))
		}
	}
}

// toServer sends every request to a server on loopback, whatever host it names.
type toServer struct{ *httptest.Server }

func (s toServer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "http", s.Listener.Addr().String()
	return s.Client().Transport.RoundTrip(r)
}

// serveRelease stands in for the release of the CPU plugin. The first downloads get an error page.
func serveRelease(t *testing.T, plugin []byte, failures int32) (downloads *atomic.Int32) {
	downloads = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.HasSuffix(r.URL.Path, ".tar.gz"):
			const listing = `{"assets": [{"browser_download_url": "http://127.0.0.1/pjrt_cpu_linux_%s.tar.gz"}]}`
			fmt.Fprintf(w, listing, runtime.GOARCH)
		case downloads.Add(1) <= failures:
			http.Error(w, "<html>try again</html>", http.StatusServiceUnavailable)
		default:
			zipped, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
			archive := tar.NewWriter(zipped)
			name := "pjrt_c_api_cpu_" + pjrt.DefaultCPUVersion + "_plugin.so"
			err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(plugin))})
			_, writeErr := archive.Write(plugin)
			if err := errors.Join(err, writeErr, archive.Close(), zipped.Close()); err != nil {
				t.Error(err)
			}
		}
	}))
	t.Cleanup(server.Close)
	replace[http.RoundTripper](t, &http.DefaultTransport, toServer{server})
	replace(t, &retryPauses, []time.Duration{0, 0})
	return downloads
}

func TestInstallRepairsAPluginWhereItIsThenFound(t *testing.T) {
	plugin, err := os.ReadFile(realPlugin(t))
	must(t, err)
	folder, _ := afresh(t)
	must(t, os.WriteFile(filepath.Join(folder, cpuFile), plugin[:len(plugin)/100], 0o666))
	if _, err := For(Work{Backend: xlaCPU}); err == nil {
		t.Fatal("the damaged plugin started")
	}
	downloads := serveRelease(t, plugin, 1)
	for range 2 {
		_, err = Install(t.Context(), "cpu")
		must(t, err)
	}
	b, err := For(Work{})
	must(t, err)
	if Name(b) != xlaCPU || downloads.Load() != 2 {
		t.Errorf("training on %s after %d downloads; want one that fails and one more", Name(b), downloads.Load())
	}
}

func TestInstallKeepsNothingOfABadDownload(t *testing.T) {
	folder, _ := afresh(t)
	downloads := serveRelease(t, []byte("not a library"), 3)
	for _, want := range []string{"cannot install the cpu plugin", "does not start here"} {
		_, err := Install(t.Context(), "cpu")
		if left, _ := os.ReadDir(folder); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("the error is %v, and the folder holds %v", err, left)
		}
	}
	if downloads.Load() != 4 {
		t.Errorf("%d downloads; want three error pages, and then the file", downloads.Load())
	}
}

func TestInstallUsesTheHomeFolderByDefault(t *testing.T) {
	home, _ := afresh(t)
	t.Setenv("HOME", home)
	must(t, os.Unsetenv(pjrt.PJRTPluginPathsEnv))
	serveRelease(t, []byte("a stand-in"), 0)
	replace(t, &verify, func(path string) error {
		if !strings.HasPrefix(path, home) {
			return errors.New("this is the machine's own")
		}
		return nil
	})
	path, err := Install(t.Context(), "cpu")
	must(t, err)
	if want := filepath.Join(home, ".local/lib/go-xla", cpuFile); path != want || pluginPaths("cpu")[0] != want {
		t.Errorf("installed as %s, and found as %s", path, pluginPaths("cpu"))
	}
}
