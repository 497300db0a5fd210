package vvlib

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/predictive"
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
	t, err := s.labelled(t)
	if err != nil {
		return nil, err
	}
	t, _ = t.Split(mostRows/float64(t.Len()), 0)
	sample, err := s.sample(t, nil)
	if err != nil {
		return nil, err
	}
	predictions, err := m.Predict(t)
	if err != nil {
		return nil, err
	}
	effects, err := m.effects(sample.X, 50_000)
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
				tally.Add(predictions[row][j:j+1], []float64{target.Mean + target.Std*sample.Y.At(row, j)})
			}
			d.Ranges = append(d.Ranges, Range{mean(rows[0]), mean(rows[len(rows)-1]), tally.Scores()})
		}
		for i, e := range effects {
			d.Drivers = append(d.Drivers, Driver{s.Inputs[i].Name, target.Std * math.Sqrt(e.mean[j]), math.Sqrt(e.spread[j])})
		}
	}
	return diagnoses, nil
}

// effect is half the mean squared change of each standardised target's mean and log noise.
type effect struct{ mean, spread []float64 }

// effects shuffles each input in turn among random rows of x, in about that many predictions.
func (m *Model) effects(x *mat.Dense, predictions int) ([]effect, error) {
	s := m.description.Schema
	all, width := x.Dims()
	rows := random.Stream(0, "effects").Perm(all)[:min(all, max(16, predictions/len(s.Inputs)))]
	chosen := mat.NewDense(len(rows), width, nil)
	for i, row := range rows {
		chosen.SetRow(i, x.RawRowView(row))
	}
	usual, err := m.predictor.Predict(chosen)
	if err != nil {
		return nil, err
	}
	places := make([][2]int, len(s.Inputs))
	s.eachInput(func(i int, _ column, number, flag int) { places[i] = [2]int{number, flag} })

	effects := make([]effect, len(s.Inputs))
	return effects, parallel.Chunks(len(effects), 1, func(i, _ int) error {
		shuffled := mat.DenseCopyOf(chosen)
		for row := range rows {
			to, from := shuffled.RawRowView(row), chosen.RawRowView((row+1)%len(rows))
			copy(to[places[i][0]:][:s.Inputs[i].numbers()], from[places[i][0]:])
			copy(to[places[i][1]:][:s.Inputs[i].flags()], from[places[i][1]:])
		}
		changed, err := m.predictor.Predict(shuffled)
		effects[i] = effect{make([]float64, len(s.Targets)), make([]float64, len(s.Targets))}
		for row := range changed {
			for j, d := range changed[row] {
				// No input can explain more than all of a target, however wild a row it makes.
				effects[i].mean[j] += min(16, math.Pow(d.Mean()-usual[row][j].Mean(), 2)) / float64(2*len(rows))
				effects[i].spread[j] += math.Pow(math.Log(noiseStd(d)/noiseStd(usual[row][j])), 2) / float64(2*len(rows))
			}
		}
		return err
	})
}

func noiseStd(d predictive.Distribution) float64 {
	if e, ok := d.(predictive.Ensemble); ok {
		return max(e.NoiseStd(), math.SmallestNonzeroFloat32)
	}
	return math.Sqrt(d.Variance())
}
