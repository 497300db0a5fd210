//go:build cgo && !(linux && amd64)

package backend

func installCUDA(string) (path string, err error) { return "", errNoGPU }
