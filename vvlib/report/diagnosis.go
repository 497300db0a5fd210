package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/numtext"
)

func rangesBlock(number int, d vvlib.Diagnosis) Block {
	t := Table{Header: []string{"Predicted mean", "Rows", "90% coverage", "50% coverage", "Mean bias", "Mean RMSE"}}
	anyFails := false
	for _, r := range d.Ranges {
		row := plainCells(fmt.Sprintf("%s to %s", numtext.Brief(r.Low), numtext.Brief(r.High)), fmt.Sprint(r.Rows))
		for _, f := range r.Findings[:3] { // These come in the order of the header.
			format := numtext.Percent
			if f.Name == "bias" {
				format = numtext.Brief
			}
			cell := marked(format(f.Value), f)
			cell.Note = fmt.Sprintf("%s to %s", format(f.ChanceLow), format(f.ChanceHigh))
			row = append(row, cell)
			anyFails = anyFails || f.Status == check.Fail
		}
		t.Rows = append(t.Rows, append(row, Cell{Text: numtext.Brief(r.MeanRMSE)}))
	}
	return Block{
		Name:    fmt.Sprint("ranges-", number),
		Heading: "Coverage of " + d.Target + ", by range of the prediction",
		Text: "A model can be right overall and wrong for its low or high predictions. Under each figure is what " +
			"chance allows. A figure is bold and coloured if it is beyond that, and far enough to matter.",
		Alert:  anyFails,
		Tables: []Table{t},
	}
}

func driftBlock(j *vvlib.Judgement) Block {
	const mostShown = 30
	t := Table{Header: []string{"Input", "Distance", "Chance allows", "Greatest change"}}
	for _, f := range j.Drift[:min(mostShown, len(j.Drift))] {
		distance, chance := fmt.Sprintf("%.2f", f.Value), fmt.Sprintf("%.2f", f.ChanceHigh)
		t.Rows = append(t.Rows, []Cell{marked(f.Name, f), marked(distance, f), {Text: chance}, {Text: f.Evidence}})
	}
	return Block{
		Name:    "drift",
		Heading: "Drift of the inputs",
		Text: "How far each input is from its distribution in training, from 0 for none to 1 for no overlap, the " +
			"farthest first. An input is coloured if its distance is beyond chance and above 0.1.",
		Alert:  len(j.Drifted()) > 0,
		Tables: []Table{t},
	}
}

func driversBlock(number int, d vvlib.Diagnosis) Block {
	return Block{
		Name:    fmt.Sprint("drivers-", number),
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
		row := plainCells(driver.Input, numtext.Brief(effect(driver)))
		bar := Cell{Bar: effect(driver) / effect(sorted[0])}
		t.Rows = append(t.Rows, append(row, bar))
	}
	return t
}
