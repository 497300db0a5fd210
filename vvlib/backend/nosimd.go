//go:build !goexperiment.simd

package backend

// vectorKernels reports whether the Go backend was built with GOEXPERIMENT=simd.
const vectorKernels = false
