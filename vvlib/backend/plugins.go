//go:build cgo

package backend

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gomlx/go-xla/installer"
	"github.com/gomlx/go-xla/pjrt"
)

// Plugins are found here, and handed to go-xla by their paths, because its own search
// loads every file that it meets, and panics on one that is damaged.

// plugin is a file that is named as a PJRT plugin.
type plugin struct {
	name string // Such as "cpu", "cpu_v0.117.2" or "cuda".
	path string
}

var pluginFile = regexp.MustCompile(`^(?:pjrt_c_api_(.+)_plugin|pjrt[-_]plugin[-_](.+))\.(?:so|dylib|dll)$`)

// pluginFolders lists where plugins are looked for. Install writes to the first.
func pluginFolders() []string {
	if list, set := os.LookupEnv(pjrt.PJRTPluginPathsEnv); set {
		return slices.DeleteFunc(filepath.SplitList(list), func(folder string) bool { return folder == "" })
	}
	libraries := []string{"/usr/local/lib"}
	if home, err := installer.DefaultHomeLibPath(); err == nil {
		libraries = slices.Insert(libraries, 0, home)
	}
	var folders []string
	for _, library := range libraries {
		folders = append(folders, filepath.Join(library, "go-xla"), filepath.Join(library, "gomlx", "pjrt"))
	}
	isRelative := func(folder string) bool { return !filepath.IsAbs(folder) }
	return append(folders, slices.DeleteFunc(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), isRelative)...)
}

// findPlugins lists the files in the order in which they are tried. It loads none.
func findPlugins() []plugin {
	var found []plugin
	for _, folder := range pluginFolders() {
		for _, below := range []string{".", "nvidia", "go-xla/nvidia"} { // CUDA's lies beside its libraries.
			folder, err := filepath.Abs(filepath.Join(folder, below))
			if err != nil {
				continue
			}
			entries, _ := os.ReadDir(folder) // Most of the folders do not exist.
			for _, entry := range entries {
				if match := pluginFile.FindStringSubmatch(entry.Name()); match != nil {
					found = append(found, plugin{match[1] + match[2], filepath.Join(folder, entry.Name())})
				}
			}
		}
	}
	return found
}

// pluginPaths lists the files of one plugin, in any version.
func pluginPaths(name string) []string {
	var paths []string
	for _, p := range findPlugins() {
		if p.name == name || strings.HasPrefix(p.name, name+"_v") {
			paths = append(paths, p.path)
		}
	}
	return paths
}

// hasGPU is a variable for tests.
var hasGPU = installer.HasNvidiaGPU

// hasPlugin says whether a plugin is installed, and has a device here. A home folder may serve machines with no GPU.
func hasPlugin(name string) bool { return len(pluginPaths(name)) > 0 && (name != "cuda" || hasGPU()) }

// Plugins lists the names of the PJRT plugins that are installed, whether or not they work. It looks in
// the folders of PJRT_PLUGIN_LIBRARY_PATH if that is set, and otherwise in go-xla's usual ones.
func Plugins() []string {
	var names []string
	for _, p := range findPlugins() {
		if !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return names
}
