package vvlib

import (
	"cmp"
	"math"
	"slices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/table"
)

// Diagnosis looks closer at one target than its scores do.
type Diagnosis struct {
	Target string
	// Ranges part the rows into fifths by their predicted mean.
	Ranges []Range
	// Drivers has each input, in the model's order.
	Drivers []Driver
}

// Range is the rows whose predicted mean lies from Low to High.
type Range struct {
	Low, High float64
	check.Scores
}

// Driver says how far predictions move when one input is shuffled among the
// rows: the root mean square of the change, over √2. Inputs that repeat each
// other share their effect.
type Driver struct {
	Input string
	// Mean is in the target's units, and Spread in the log of the noise's std.
	Mean, Spread float64
}

// Diagnose says where the model is well calibrated on a table with targets, and what drives it.
func (m *Model) Diagnose(t *table.Table) ([]Diagnosis, error) {
	const mostRows, parts = 20_000, 5
	s := m.description.Schema
	t, err := s.Labelled(t)
	if err != nil {
		return nil, err
	}
	t, _ = t.Split(mostRows/float64(t.Len()), 0)
	values, err := readRows(s, t)
	if err != nil {
		return nil, err
	}
	predictions, err := m.Predict(t)
	if err != nil {
		return nil, err
	}
	effects, err := estimator.Effects(m.predictor, s.Targets.Scales(), values.Inputs, 50_000)
	if err != nil {
		return nil, err
	}

	diagnoses := make([]Diagnosis, len(s.Targets))
	for j, target := range s.Targets {
		d, order := &diagnoses[j], random.Stream(0, "ranges").Perm(t.Len())
		d.Target = target.Name
		mean := func(row int) float64 { return predictions[row][j].Mean() }
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(mean(a), mean(b)) })
		for rows := range slices.Chunk(order, (len(order)+parts-1)/parts) {
			tally := check.NewTally(m.Training().Seed)
			for _, row := range rows {
				tally.Add(predictions[row][j:j+1], []float64{values.Targets[j][row]})
			}
			d.Ranges = append(d.Ranges, Range{mean(rows[0]), mean(rows[len(rows)-1]), tally.Scores()})
		}
		for i, e := range effects {
			d.Drivers = append(d.Drivers, Driver{s.Inputs[i].Name, target.Std * math.Sqrt(e[j].Mean), math.Sqrt(e[j].Spread)})
		}
	}
	return diagnoses, nil
}
