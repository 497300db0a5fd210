package vvlib

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/results"
	"github.com/vv/vv/vvlib/table"
)

const (
	// diagnosedRows is the most rows, taken at random, behind the ranges and the drivers.
	diagnosedRows = 20_000
	// rangesOfTarget is the number of ranges, and driverPredictions about how many predictions measure all drivers.
	rangesOfTarget, driverPredictions = 5, 50_000
)

// Diagnosis is what a table shows of one target.
type Diagnosis struct {
	Target   string
	Scores   check.Scores
	Findings []check.Finding
	// Ranges part the rows into fifths by their predicted mean.
	Ranges []Range
	// Drivers has each input, in the model's order.
	Drivers []Driver
}

// Range is the rows whose predicted mean lies from Low to High.
type Range struct {
	Low, High float64
	check.Scores
	// Findings judge the intervals and the mean on these rows alone. They do not count toward a verdict.
	Findings []check.Finding
}

// Driver says how far predictions move when one input is shuffled among the
// rows: the root mean square of the change, over √2. Inputs that repeat each
// other share their effect.
type Driver struct {
	Input string `json:"input"`
	// Mean is in the target's units, and Spread in the log of the noise's std.
	Mean   float64 `json:"mean"`
	Spread float64 `json:"spread"`
}

// Diagnose says where the model is well calibrated on a table with targets, and what drives it.
func (m *Model) Diagnose(t *table.Table) ([]Diagnosis, error) {
	t, err := m.description.Schema.Labelled(t)
	if err != nil {
		return nil, err
	}
	j, err := m.Judge(context.Background(), t)
	if err != nil {
		return nil, err
	}
	return j.Targets, j.Diagnose(context.Background())
}

// Diagnose adds each target's Ranges and Drivers, which Judge leaves out to save time.
func (j *Judgement) Diagnose(ctx context.Context) error {
	if len(j.Targets) == 0 {
		return nil
	}
	m, schema := j.model, j.model.description.Schema
	// The random order also deals rows with equal predictions to their ranges by chance.
	chosen := random.Stream(0, "diagnosis").Perm(j.Rows)[:min(j.Rows, diagnosedRows)]
	rows := j.values.Subset(chosen)
	var predicted predictions
	err := m.predictBlocks(ctx, j.table.Subset(chosen), rows.Inputs, func(_ int, block predictions) {
		predicted = append(predicted, block...)
	})
	if err != nil {
		return err
	}
	effects, err := estimator.Effects(stoppable{m.predictor, ctx}, schema.Targets.Scales(), rows.Inputs, driverPredictions)
	if err != nil {
		return err
	}

	for target := range j.Targets {
		drivers := make([]Driver, len(effects))
		for input, ofTargets := range effects {
			effect := ofTargets[target]
			mean := schema.Targets[target].Std * math.Sqrt(effect.Mean)
			drivers[input] = Driver{schema.Inputs[input].Name, mean, math.Sqrt(effect.Spread)}
		}
		j.Targets[target].Drivers = drivers
		j.Targets[target].Ranges = m.ranges(predicted, rows.Targets[target], target)
	}
	return nil
}

func (m *Model) ranges(predicted predictions, outcomes []float64, target int) (ranges []Range) {
	means := make([]float64, len(predicted))
	for row := range means {
		means[row] = predicted[row][target].Mean()
	}
	order := xslices.Iota(0, len(means))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(means[a], means[b]) })

	for rows := range slices.Chunk(order, (len(order)+rangesOfTarget-1)/rangesOfTarget) {
		var ownPredictions predictions
		var ownOutcomes [][]float64
		for _, row := range rows {
			ownPredictions = append(ownPredictions, predicted[row][target:target+1])
			ownOutcomes = append(ownOutcomes, outcomes[row:row+1])
		}
		tally := check.NewTally(m.Training().Seed + uint64(len(ranges)))
		tally.AddRows(ownPredictions, ownOutcomes)
		low, high := means[rows[0]], means[rows[len(rows)-1]]
		ranges = append(ranges, Range{low, high, tally.Scores(), tally.Findings(0, rangesOfTarget)})
	}
	return ranges
}

// MarshalJSON writes one object: the target and its verdict, its scores, and then the details.
func (d Diagnosis) MarshalJSON() ([]byte, error) {
	type verdict struct {
		Target  string `json:"target"`
		Verdict string `json:"verdict"`
	}
	type details struct {
		Findings []check.Finding `json:"findings"`
		Ranges   []Range         `json:"ranges,omitempty"`
		Drivers  []Driver        `json:"importance,omitempty"`
	}
	return results.MarshalJoined(
		verdict{d.Target, worstStatus(d.Findings)}, d.Scores, details{d.Findings, d.Ranges, d.Drivers})
}

// MarshalJSON writes one object, with the bounds, the scores and the findings.
func (r Range) MarshalJSON() ([]byte, error) {
	type bounds struct {
		Low  float64 `json:"low"`
		High float64 `json:"high"`
	}
	return results.MarshalJoined(bounds{r.Low, r.High}, r.Scores, map[string][]check.Finding{"findings": r.Findings})
}
