package train

import (
	"maps"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/vv/vv/vvlib/internal/bind"
)

// capacity is the most steps in a chunk.
func (p *phase) capacity() int {
	const (
		mostSteps       = 1024
		mostWeightSteps = 1 << 29 // Weights times steps: a few seconds of work.
		usualValues     = 1 << 19 // In a chunk's arrays.
	)
	mostValues := max(usualValues, 2*p.size) // A call copies the weights anyway.
	stepValues := 2*p.problem.BatchRows + p.problem.Extras + p.hostDraws()
	return max(1, min(mostSteps, mostWeightSteps/max(1, p.size), mostValues/stepValues))
}

// hostDraws is the number of draws that come with each step. Backends differ on empty tensors, so it is never 0.
func (p *phase) hostDraws() int {
	if p.onGPU {
		return 1
	}
	return max(1, noiseSize(p.draws))
}

// perStep is an array with a row for each step of a chunk.
type perStep[T int32 | float32 | uint64] struct {
	values []T
	width  int
}

func newPerStep[T int32 | float32 | uint64](steps, width int) perStep[T] {
	return perStep[T]{make([]T, steps*width), width}
}

// blank clears the row of step i, and returns it.
func (a perStep[T]) blank(i int) []T {
	clear(a.row(i))
	return a.row(i)
}

func (a perStep[T]) row(i int) []T { return a.values[i*a.width : (i+1)*a.width] }

func (a perStep[T]) tensor(p *phase) *tensors.Tensor {
	return bind.Tensor(p.device, a.values, len(a.values)/a.width, a.width)
}

// feed collects a job's steps into chunks. Its arrays are those of a chunk.
type feed struct {
	*phase
	fill func(t int, step *Step)

	rows                          perStep[int32]
	weights, extras, noise, rates perStep[float32]
	keys                          perStep[uint64]
	checks                        []bool
	pauses                        []int32

	step Step
}

func newFeed(p *phase, fill func(t int, step *Step)) *feed {
	n, problem := p.capacity(), p.problem
	return &feed{
		phase:   p,
		fill:    fill,
		rows:    newPerStep[int32](n, problem.BatchRows),
		weights: newPerStep[float32](n, problem.BatchRows),
		extras:  newPerStep[float32](n, problem.Extras),
		noise:   newPerStep[float32](n, p.hostDraws()),
		rates:   newPerStep[float32](n, len(problem.Groups)),
		keys:    newPerStep[uint64](n, keyWords),
		checks:  make([]bool, n),
		pauses:  make([]int32, n),
		step:    Step{Rates: make([]float64, len(problem.Groups))},
	}
}

// describe has the job fill in its step t, at place i of the chunk.
func (f *feed) describe(t, i int) Step {
	clear(f.step.Rates)
	f.step = Step{Rows: f.rows.blank(i), Weights: f.weights.blank(i), Extras: f.extras.blank(i), Rates: f.step.Rates}
	f.fill(t, &f.step)
	return f.step
}

// skip lets the job describe steps that an earlier run has taken, so that it goes on from the same place.
func (f *feed) skip(steps int) {
	for t := range steps {
		f.describe(t, 0)
	}
}

// next returns count steps from first on. updates counts each group's so far.
func (f *feed) next(first, count int, updates map[string]int, noise *rand.Rand) chunk[*tensors.Tensor] {
	updates = maps.Clone(updates)
	for i := range count {
		step := f.describe(first+i, i)
		f.checks[i] = step.Check && f.problem.Score != nil

		rates, isIdle := f.rates.blank(i), true
		for g, group := range f.problem.Groups {
			if step.Rates[g] != 0 {
				updates[group]++
				rates[g], isIdle = float32(f.problem.correctedRate(step.Rates[g], updates[group])), false
			}
		}
		if isIdle {
			clear(step.Weights)
		}

		if f.onGPU {
			f.keys.row(i)[0] = noise.Uint64()
		} else {
			fillNoise(f.noise.row(i), f.draws, noise)
		}
	}
	pause := count
	for i := count - 1; i >= 0; i-- {
		if f.checks[i] {
			pause = i + 1
		}
		f.pauses[i] = int32(pause)
	}

	c := chunk[*tensors.Tensor]{
		count:   bind.Tensor(f.device, []int32{int32(count)}),
		rows:    f.rows.tensor(f.phase),
		weights: f.weights.tensor(f.phase),
		extras:  f.extras.tensor(f.phase),
		rates:   f.rates.tensor(f.phase),
		checks:  bind.Tensor(f.device, f.checks, len(f.checks)),
		pauses:  bind.Tensor(f.device, f.pauses, len(f.pauses)),
	}
	if f.onGPU {
		c.noise = f.keys.tensor(f.phase)
	} else {
		c.noise = f.noise.tensor(f.phase)
	}
	return c
}

// countUpdates adds the updates among the last chunk's first steps, which are
// all that ran if training stopped early.
func (f *feed) countUpdates(steps int, updates map[string]int) {
	for i := range steps {
		for g, rate := range f.rates.row(i) {
			if rate != 0 {
				updates[f.problem.Groups[g]]++
			}
		}
	}
}
