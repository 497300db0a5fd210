//go:build !cgo

package backend

import "errors"

const builtIn = "only go, since it was built without cgo"

// Plugins lists the PJRT plugins that can be loaded: none, without cgo.
func Plugins() []string { return nil }

// Install fails, since this build could not load a plugin.
func Install(string) (folder string, err error) {
	return "", errors.New("this build cannot load XLA; build vv with CGO_ENABLED=1 and a C compiler")
}
