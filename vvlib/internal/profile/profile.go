// Package profile summarises a training table for a model to keep: enough to
// explain predictions, to measure drift and to recognise the table, and none of its rows.
//
// Cells are float64 values in columns, [column][row], with NaN for a missing one.
package profile

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/random"
)

const (
	// mostRows bounds the sample behind the histograms. It gives each share to within about 0.01.
	mostRows = 20_000
	// A histogram is cut at percentiles. In a wide table it is coarser, so that all of them
	// together have about totalQuantiles and the model file stays small.
	leastQuantiles, mostQuantiles, totalQuantiles = 20, 100, 50_000
)

// Profile is the summary. Model files hold it as JSON, so its fields keep their names and meaning.
type Profile struct {
	// Inputs has a histogram for each input column.
	Inputs []Histogram `json:"inputs"`
	// Blends are made-up rows that keep the dependence between inputs, [row][input].
	// A cell is the number of a bin of its input's histogram.
	Blends [][]byte `json:"blends"`
	// TargetMeans has the average of each target.
	TargetMeans []float64   `json:"target_means"`
	Fingerprint Fingerprint `json:"fingerprint"`
}

// New summarises the rows of a table, of which there must be one at least. Rows count equally.
// There may be no targets.
func New(inputs, targets [][]float64, seed uint64) *Profile {
	rng := random.Stream(seed, "profile")
	rows := rng.Perm(len(inputs[0]))
	rows = rows[:min(len(rows), mostRows)]
	quantiles := max(leastQuantiles, min(mostQuantiles, totalQuantiles/len(inputs)))

	p := &Profile{Inputs: make([]Histogram, len(inputs)), Fingerprint: newFingerprint(slices.Concat(inputs, targets))}
	_ = parallel.Chunks(len(inputs), 1, func(input, _ int) error { // No part can fail.
		p.Inputs[input] = newHistogram(inputs[input], rows, quantiles)
		return nil
	})
	p.Blends = blend(p.Inputs, inputs, rows, rng)
	for _, values := range targets {
		p.TargetMeans = append(p.TargetMeans, stat.Mean(values, nil))
	}
	return p
}

// Validate checks a profile from a file against the model's numbers of inputs and targets.
func (p *Profile) Validate(inputs, targets int) error {
	damaged := errors.New("the model is damaged: its summary of the training rows does not fit it")
	if len(p.Inputs) != inputs || len(p.TargetMeans) != targets || len(p.Blends) != MaxBackground {
		return damaged
	}
	for _, h := range p.Inputs {
		if !h.valid() {
			return damaged
		}
	}
	for _, row := range p.Blends {
		if len(row) != inputs {
			return damaged
		}
	}
	if len(p.Fingerprint.Bits) == 0 || p.Fingerprint.Stride == 0 || p.Fingerprint.Repeats < 0 {
		return damaged
	}
	return nil
}
