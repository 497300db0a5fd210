package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/table"
)

// ForTable is ForCheck with all that a table shows of a model: for the nth target,
// from 1, the blocks "ranges-n" and "drivers-n".
func ForTable(m *vvlib.Model, t *table.Table, scores check.Scores) (Document, error) {
	d := ForCheck(m, t.Source, scores)
	diagnoses, err := m.Diagnose(t)
	for i, diagnosis := range diagnoses {
		ranges, drivers := rangesBlock(diagnosis), driversBlock(diagnosis)
		ranges.Name, drivers.Name = fmt.Sprint("ranges-", i+1), fmt.Sprint("drivers-", i+1)
		d.Blocks = append(d.Blocks, ranges, drivers)
	}
	return d, err
}

func rangesBlock(d vvlib.Diagnosis) Block {
	t := Table{Header: []string{"Predicted mean", "Rows", "90% coverage", "Mean bias", "Mean RMSE"}}
	for _, r := range d.Ranges {
		t.Rows = append(t.Rows, Cells(fmt.Sprintf("%.4g to %.4g", r.Low, r.High), fmt.Sprint(r.Rows),
			fmt.Sprintf("%.0f%%", 100*r.Coverage90), fmt.Sprintf("%.3g", r.MeanBias), fmt.Sprintf("%.3g", r.MeanRMSE)))
	}
	return Block{
		Heading: "Coverage of " + d.Target + ", by range of the prediction", Tables: []Table{t},
		Text: "A calibrated model covers about 90% in each range. With n rows, chance alone moves that by 30/√n points.",
	}
}

func driversBlock(d vvlib.Diagnosis) Block {
	return Block{
		Heading: "What drives " + d.Target,
		Text: "How far a prediction typically moves with one input, found by shuffling it among the rows: " +
			"the mean in the target's units, and the noise in the log of its std, where 0.1 is about 10%. " +
			"This describes the model, and not what causes what.",
		Tables: []Table{
			driversTable(d.Drivers, "Effect on the mean", func(d vvlib.Driver) float64 { return d.Mean }),
			driversTable(d.Drivers, "Effect on the spread", func(d vvlib.Driver) float64 { return d.Spread }),
		},
	}
}

// driversTable lists the inputs of greatest effect, each with a bar.
func driversTable(drivers []vvlib.Driver, heading string, effect func(vvlib.Driver) float64) Table {
	const mostShown = 10
	greatestFirst := func(a, b vvlib.Driver) int { return cmp.Compare(effect(b), effect(a)) }
	sorted := slices.SortedStableFunc(slices.Values(drivers), greatestFirst)
	t := Table{Header: []string{"Input", heading, ""}}
	for _, driver := range sorted[:min(mostShown, len(sorted))] {
		row := Cells(driver.Input, fmt.Sprintf("%.3g", effect(driver)))
		bar := Cell{Bar: effect(driver) / effect(sorted[0])}
		t.Rows = append(t.Rows, append(row, bar))
	}
	return t
}
