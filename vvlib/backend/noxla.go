//go:build !cgo

package backend

import (
	"context"
	"errors"

	"github.com/gomlx/compute"
)

const available = "only go, since it was built without cgo"

var errNoCgo = errors.New("this build cannot load XLA; build vv with CGO_ENABLED=1 and a C compiler")

// Plugins lists the PJRT plugins that are installed: none that can be used, without cgo.
func Plugins() []string { return nil }

// Install fails, since this build could not load a plugin.
func Install(context.Context, string) (path string, err error) { return "", errNoCgo }

func hasPlugin(string) bool { return false }

func startXLA(string) (compute.Backend, error) { return nil, errNoCgo }

func xlaPlatform(compute.Backend) string { return "" }
