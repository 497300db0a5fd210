//go:build goexperiment.simd

package backend

// VectorKernels reports whether the Go backend was built with GOEXPERIMENT=simd.
const VectorKernels = true
