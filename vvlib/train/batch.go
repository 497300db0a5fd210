package train

import (
	"math/rand/v2"

	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
)

// Batch is what a loss sees of one step.
//
// Its noise comes from the job's own stream, outside the graph. So a seed gives
// the same noise on every backend, whatever else is trained at the time.
type Batch struct {
	Rows   *Node // [columns, rows]
	Extras *Node
	// Noise holds all of the step's draws, which Normal and Exponential hand out.
	// It is nil while a loss is traced to learn which draws it makes.
	Noise *Node

	draws []draw
}

type draw struct {
	size   int
	sample func(*rand.Rand) float64
}

// Normal returns fresh standard Normal noise.
func (b *Batch) Normal(dims ...int) *Node { return b.take((*rand.Rand).NormFloat64, dims) }

// Exponential returns fresh noise with density e⁻ˣ.
func (b *Batch) Exponential(dims ...int) *Node { return b.take((*rand.Rand).ExpFloat64, dims) }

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
