package train

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
)

// Batch is what a loss sees of one step.
//
// Its noise comes from the job's own stream, whatever else is trained at the time. On a CPU
// the draws are made outside the graph, so that a seed gives the same ones on both backends.
// A GPU makes its own, from a key that the stream gives for each step.
type Batch struct {
	Rows   *Node // [columns, rows]
	Extras *Node // [Problem.Extras]
	// Noise holds all of the step's draws, which Normal and Exponential hand out. It is
	// nil on a GPU, and while a loss is traced to learn which draws it makes.
	Noise *Node

	key   *Node // The state of a GPU's generator.
	draws []draw
}

// draw is one tensor of noise.
type draw struct {
	size   int
	sample func(*rand.Rand) float64
}

// Normal returns fresh standard Normal noise.
func (b *Batch) Normal(dims ...int) *Node {
	if b.key == nil {
		return b.take((*rand.Rand).NormFloat64, dims)
	}
	// Box and Muller's method. GoMLX's own takes the logarithm of a uniform draw that may be 0.
	radius := Sqrt(MulScalar(b.Exponential(dims...), 2))
	angle := MulScalar(b.uniform(dims), 2*math.Pi)
	return Mul(radius, Cos(angle))
}

// Exponential returns fresh noise with density e⁻ˣ.
func (b *Batch) Exponential(dims ...int) *Node {
	if b.key == nil {
		return b.take((*rand.Rand).ExpFloat64, dims)
	}
	return Neg(Log(OneMinus(b.uniform(dims))))
}

// uniform draws from [0, 1) on the device.
func (b *Batch) uniform(dims []int) (u *Node) {
	b.key, u = RandomUniform(compute.RNGPhilox, b.key, shapes.Make(b.Rows.DType(), dims...))
	return u
}

// keyWords is the size of Philox's state: a key, and a counter of two words that starts at 0.
const keyWords = 3

func (b *Batch) take(sample func(*rand.Rand) float64, dims []int) *Node {
	shape, start := shapes.Make(b.Rows.DType(), dims...), noiseSize(b.draws)
	b.draws = append(b.draws, draw{shape.Size(), sample})
	if b.Noise == nil {
		return Zeros(b.Rows.Graph(), shape)
	}
	return Reshape(Slice(b.Noise, AxisRange(start, start+shape.Size())), dims...)
}

func noiseSize(draws []draw) int {
	total := 0
	for _, d := range draws {
		total += d.size
	}
	return total
}

func fillNoise(into []float32, draws []draw, rng *rand.Rand) {
	for _, d := range draws {
		for i := range d.size {
			into[i] = float32(d.sample(rng))
		}
		into = into[d.size:]
	}
}
