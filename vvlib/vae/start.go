package vae

import (
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/net"
)

// Under Settings.FromMoments a model starts as the best one that ignores its code: each pixel has its own
// mean and variance. The networks are the same family of functions, and have less far to go.
const (
	outputGain    = 0.1  // Shrinks a decoder's last weights, so that its biases rule at first.
	inputGain     = 2    // Spreads centred pixels over about −1 to 1.
	startingStd   = 0.1  // Of a code. It ends near there, and a wider one hides the code from the decoders.
	leastVariance = 1e-3 // The variance at which a pixel starts if it never changes.
)

// moments are those of one value of an image, over the training images.
type moments struct{ mean, variance float64 }

func momentsOf(set images.Set) []moments {
	sums, squares := make([]float64, set.Values()), make([]float64, set.Values())
	for i := range set.Len() {
		for j, value := range set.At(i) {
			sums[j] += float64(value)
			squares[j] += float64(value * value)
		}
	}
	all, n := make([]moments, set.Values()), float64(set.Len())
	for j := range all {
		mean := sums[j] / n
		all[j] = moments{mean, max(squares[j]/n-mean*mean, leastVariance)}
	}
	return all
}

// start is where one output of a decoder starts, given the moments of its pixel.
type start func(moments) float64

func atMean(m moments) float64 { return m.mean }

func atStd(m moments) float64 { return math.Sqrt(m.variance) }

// startingShape is that of a pixel's Gamma precision. It is the best one under the paper's prior: 3 + ½.
const startingShape = priorShape + 0.5

// atGammaRate is the β for which the variance β/(α−1) is the pixel's.
func atGammaRate(m moments) float64 { return m.variance * (startingShape - 1) }

func at(value float64) start { return func(moments) float64 { return value } }

// beforePositive is the start of what becomes f by a softplus and the addition of floor.
func (f start) beforePositive(floor float64) start {
	return func(m moments) float64 { return inverseSoftplus(max(f(m)-floor, floor)) }
}

func inverseSoftplus(y float64) float64 { return math.Log(math.Expm1(y)) }

// pixelwise fills one value for each pixel from each start in turn.
func (d design) pixelwise(starts ...start) net.Init {
	return func(_ *rand.Rand, _ *mat.Dense, into net.Array) {
		values := into.Values[:0]
		for _, f := range starts {
			for _, m := range d.moments {
				values = append(values, float32(f(m)))
			}
		}
	}
}

// centred is what the encoder sees of x [values, images].
func (d design) centred(s net.Scope, x *Node) *Node {
	if !d.FromMoments {
		return x
	}
	means := s.Fixed("pixel-means", d.pixelwise(atMean), d.values, 1)
	return MulScalar(Sub(x, means), inputGain)
}

// narrowCodes are the encoder's starting biases: means of 0, and then a small std.
func narrowCodes(_ *rand.Rand, _ *mat.Dense, into net.Array) {
	stds := into.Values[len(into.Values)/2:]
	for i := range stds {
		stds[i] = float32(inverseSoftplus(startingStd))
	}
}
