//go:build cgo

package backend

import (
	"fmt"
	"path/filepath"

	"github.com/gomlx/go-xla/installer"
)

// cudaVersion is the release of JAX whose plugin for CUDA 13 is installed.
const cudaVersion = "0.11.2"

// installCUDA works in place, since the installer links to its files by their full paths. It checks their hashes.
func installCUDA(folder string) (path string, err error) {
	if filepath.Base(folder) != "go-xla" { // The installer takes the folder for its own, and links to it by this name.
		folder = filepath.Join(folder, "go-xla")
	}
	if err := installer.CudaInstall("cuda13", cudaVersion, folder, true, installer.Normal); err != nil {
		return "", err
	}
	path = filepath.Join(folder, "nvidia", installer.NVIDIAPJRTPluginFileName)
	if err := verify(path); err != nil {
		return "", fmt.Errorf("%w; it needs driver 580 or later, and compute capability 7.5: %w", errCannotStart, err)
	}
	return path, nil
}
