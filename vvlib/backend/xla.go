//go:build cgo

package backend

import (
	"errors"
	"fmt"

	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/installer"
)

const builtIn = "go, xla:cpu and xla:cuda"

// Plugins lists the PJRT plugins that can be loaded, from PJRT_PLUGIN_LIBRARY_PATH
// if it is set and from go-xla's usual folders otherwise.
func Plugins() []string {
	opened.Lock() // go-xla fills a global list with no guard of its own.
	defer opened.Unlock()
	return xla.GetAvailablePlugins()
}

// Install downloads the "cpu" or "cuda" plugin with go-xla's installer, and
// returns the folder that holds it. Later processes find it there.
func Install(plugin string) (folder string, err error) {
	switch {
	case plugin != "cpu" && plugin != "cuda":
		return "", fmt.Errorf("unknown plugin %q; the plugins are cpu and cuda", plugin)
	case plugin == "cuda" && !installer.HasNvidiaGPU():
		// The installer would report success and do nothing.
		return "", errors.New("the cuda plugin needs Linux on amd64 and an NVIDIA GPU, and none was found")
	}
	if folder, err = installer.DefaultHomeLibPath(); err != nil {
		return "", err
	}
	return folder, installer.AutoInstallPlugin(plugin, folder, true, installer.Normal)
}
