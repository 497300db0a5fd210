//go:build cgo

package backend

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
	"github.com/gomlx/gomlx/core/graph"
	"k8s.io/klog/v2"
)

const available = "go, xla:cpu and xla:cuda"

// startXLA takes a plugin's name or path, and then any of go-xla's options, with commas between.
// With no plugin named, it takes CUDA's or else the CPU's.
func startXLA(config string) (compute.Backend, error) {
	name, options, _ := strings.Cut(config, ",")
	if filepath.IsAbs(name) {
		return load(name, options)
	}
	if name == "" && hasPlugin("cuda") {
		name = "cuda"
	}
	name = cmp.Or(name, "cpu")
	var firstErr error
	for _, path := range pluginPaths(name) {
		b, err := load(path, options)
		if err == nil {
			return b, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, cmp.Or(firstErr, fmt.Errorf("no %s plugin is installed; see `vv install`", name))
}

// load starts the plugin at a path. Its error is one line.
func load(path, options string) (compute.Backend, error) {
	if runtime.GOOS == "linux" {
		// A library that is cut short would kill the process as it loads. Its table of sections comes last.
		library, err := elf.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%s is not a whole library; `vv install` repairs it", path)
		}
		library.Close()
	}
	name := path
	if pjrt.IsCUDAName(path) && strings.Contains(filepath.Base(path), "cpu") {
		// go-xla reads the whole path, and gives a GPU's options to a CPU plugin below /home/nvidia.
		folder, err := os.MkdirTemp("", "vv")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		name = filepath.Join(folder, filepath.Base(path))
		if err := os.Symlink(path, name); err != nil {
			return nil, err
		}
	}
	defer klog.CaptureState().Restore() // go-xla logs the errors that it also returns.
	klog.LogToStderr(false)
	klog.SetOutput(io.Discard)

	b, err := xla.NewWithOptions(name+","+options, nil)
	if err == nil {
		b.DotGeneralUseTF32 = false // TF32 keeps three digits, too few for the Gamma quantile.
		err = checkGPU(b)
	}
	if err != nil {
		for errors.Unwrap(err) != nil { // Each wrapping repeats the path.
			err = errors.Unwrap(err)
		}
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("%s: %s", path, reason)
	}
	return b, nil
}

// checkGPU tries a product, since a GPU with too old a driver or a missing library starts, and fails only then.
func checkGPU(b *xla.Backend) error {
	if xlaPlatform(b) != "cuda" {
		return nil
	}
	if !b.IsCUDA() {
		return errors.New(`go-xla can only turn TF32 off for a plugin with "cuda" in its path`)
	}
	expOfSquare := func(x *graph.Node) *graph.Node { return graph.Exp(graph.DotProduct(x, x)) }
	result, err := graph.CallOnce(b, expOfSquare, [][]float32{{1, 0}, {0, 1}})
	if err != nil {
		return err
	}
	return result.FinalizeAll()
}

// xlaPlatform is "cpu", "cuda" or another kind of device for one of XLA's backends, and otherwise empty.
// It asks the device, where go-xla would guess from the name of the file.
func xlaPlatform(b compute.Backend) string {
	if _, isXLA := b.(*xla.Backend); !isXLA {
		return ""
	}
	device := strings.ToLower(b.DeviceDescription(0)) // Such as "cuda:0 …", "cpu:0 …" or "TFRT_CPU_0 …".
	for _, platform := range []string{"cuda", "cpu", "rocm", "tpu"} {
		if strings.Contains(device, platform) {
			return platform
		}
	}
	return "other"
}
