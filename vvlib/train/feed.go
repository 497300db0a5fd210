package train

import (
	"maps"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/tensors"
)

// feed collects a job's steps into chunks.
type feed struct {
	*phase
	job      Job
	capacity int

	rows                         []int32
	weights, extras, noise, adam []float32
	ends                         []int32
	checks                       int // The first stretches, which end with a check.
}

func newFeed(p *phase, job Job) *feed {
	mostSteps := min(1024, 1<<27/max(1, p.size))
	mostValues := max(1<<19, 2*p.size) // A call copies the weights anyway.
	problem, noise := p.problem, max(1, noiseSize(p.draws))
	n := max(1, min(mostSteps, mostValues/(2*problem.BatchRows+problem.Extras+noise)))
	return &feed{
		phase: p, job: job, capacity: n,
		rows:    make([]int32, n*problem.BatchRows),
		weights: make([]float32, n*problem.BatchRows),
		extras:  make([]float32, n*problem.Extras),
		noise:   make([]float32, n*noise),
		adam:    make([]float32, n*len(problem.Groups)*adamTerms),
		ends:    make([]int32, 0, n),
	}
}

// next returns count steps from first on.
func (f *feed) next(first, count int) chunk[*tensors.Tensor] {
	clear(f.rows)
	clear(f.weights)
	clear(f.extras)
	clear(f.adam)
	f.ends, f.checks = f.ends[:0], 0
	updates := maps.Clone(f.job.state.updates)
	noise, rng := len(f.noise)/f.capacity, rand.New(f.job.state.noise)
	batch, extras, groups := f.problem.BatchRows, f.problem.Extras, len(f.problem.Groups)
	step := Step{Rates: make([]float64, groups)}
	for i := range count {
		clear(step.Rates)
		step.Rows, step.Weights = f.rows[i*batch:(i+1)*batch], f.weights[i*batch:(i+1)*batch]
		step.Extras, step.Check = f.extras[i*extras:(i+1)*extras], false
		f.job.Fill(first+i, &step)
		fillNoise(f.noise[i*noise:], f.draws, rng)
		for g, group := range f.problem.Groups {
			if step.Rates[g] != 0 {
				updates[group]++
				coefficients := f.problem.adamCoefficients(step.Rates[g], updates[group])
				copy(f.adam[(i*groups+g)*adamTerms:], coefficients[:])
			}
		}
		checked := step.Check && f.problem.Score != nil
		if checked {
			f.checks++
		}
		if checked || i == count-1 {
			f.ends = append(f.ends, int32(i+1))
		}
	}
	return chunk[*tensors.Tensor]{
		rows:      tensors.FromFlatDataAndDimensions(f.rows, f.capacity, batch),
		weights:   tensors.FromFlatDataAndDimensions(f.weights, f.capacity, batch),
		extras:    tensors.FromFlatDataAndDimensions(f.extras, f.capacity, extras),
		noise:     tensors.FromFlatDataAndDimensions(f.noise, f.capacity, noise),
		adam:      tensors.FromFlatDataAndDimensions(f.adam, f.capacity, groups, adamTerms),
		ends:      tensors.FromFlatDataAndDimensions(f.ends[:f.capacity], f.capacity),
		stretches: tensors.FromScalar(int32(len(f.ends))),
		checks:    tensors.FromScalar(int32(f.checks)),
	}
}

// skip lets the job describe steps that an earlier run has taken, so that it
// goes on from the same place.
func (f *feed) skip(steps int) {
	batch := f.problem.BatchRows
	for t := range steps {
		step := Step{Rows: f.rows[:batch], Weights: f.weights[:batch]}
		step.Extras, step.Rates = f.extras[:f.problem.Extras], make([]float64, len(f.problem.Groups))
		clear(step.Rows)
		clear(step.Weights)
		clear(step.Extras)
		f.job.Fill(t, &step)
	}
}

// countUpdates adds the updates among the last chunk's first steps, which are
// all that ran if training stopped early.
func (f *feed) countUpdates(steps int) {
	groups := f.problem.Groups
	for i := range steps * len(groups) {
		if f.adam[i*adamTerms+1] != 0 {
			f.job.state.updates[groups[i%len(groups)]]++
		}
	}
}
