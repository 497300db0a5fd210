package regress

import (
	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/schedule"
)

// Work estimates the training of one model, for backend.For.
func (s Settings) Work(shape estimator.Shape) backend.Work {
	const (
		networks = 3 // The mean, the shape and the rate.
		// usualEpochs is where training tends to stop: the recorded UCI trials have medians of 300 to 1,000.
		usualEpochs = 500
	)
	work := backend.Work{Rows: min(s.Batch, shape.Rows), Steps: s.Steps}
	inputs := shape.Inputs
	for _, units := range s.MLP.Hidden {
		work.Weights += networks * inputs * units
		inputs = units
	}
	if s.Patience > 0 && s.Batch > 0 {
		work.Steps = min(s.Steps, usualEpochs*schedule.BatchesPerEpoch(shape.Rows, s.Batch))
	}
	return work
}
