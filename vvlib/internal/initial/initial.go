// Package initial has the starting values that only some models need. Each is a net.Init.
package initial

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/spatial"
	"github.com/vv/vv/vvlib/net"
)

// StandardNormal draws each weight from N(0, 1).
func StandardNormal(rng *rand.Rand, _ *mat.Dense, into net.Array) {
	for i := range into.Values {
		into.Values[i] = float32(rng.NormFloat64())
	}
}

// KMeansCentres fills [k, inputs] with the best of that many runs of k-means.
func KMeansCentres(starts int) net.Init {
	return func(rng *rand.Rand, inputs *mat.Dense, into net.Array) {
		for i, x := range spatial.KMeans(inputs, into.Dims[0], starts, rng).RawMatrix().Data {
			into.Values[i] = float32(x)
		}
	}
}

// SampledRows fills [inputs, n] with n rows drawn without replacement, for as
// long as there are rows left.
func SampledRows(rng *rand.Rand, inputs *mat.Dense, into net.Array) {
	available, _ := inputs.Dims()
	order, n := rng.Perm(available), into.Dims[1]
	for j := range n {
		for i, x := range inputs.RawRowView(order[j%available]) {
			into.Values[i*n+j] = float32(x)
		}
	}
}
