// Package vvlib fits regression models that know how wrong they are.
//
// [Fit] learns from a table, and [FitSlices] from slices. The [Model] gives a
// whole distribution for each row and target, in the target's own units. It can
// be checked against known outcomes, saved and loaded.
//
// The default is a calibrated ensemble. The other methods are those of Stirn and
// Knowles, "Variational Variance" (2020), and two later ones. Package vae has the autoencoders.
// Packages prior and net define the parts that [Options] lets you replace.
//
// Build with GOEXPERIMENT=simd, which makes the built-in backend several times faster.
package vvlib
