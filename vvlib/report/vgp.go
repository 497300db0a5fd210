package report

import (
	"fmt"

	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

// vgpColumns are the scores of a trial that are averaged.
var vgpColumns = []string{"bound", "estimate", "active_units", "auxiliary"}

// vgpBlocks are "table-DATASET" and "samples-DATASET" for each data set, and "published".
func vgpBlocks(r *study.Results) []Block {
	g := summarize(r.Trials, vgpColumns)
	var blocks []Block
	for _, dataset := range g.datasets {
		blocks = append(blocks, vgpTable(r, g, dataset), vgpSamples(r, dataset))
	}
	return append(blocks, besideSlides(r, g))
}

func vgpTable(r *study.Results, g grid, dataset string) Block {
	t := Table{Header: []string{
		"Method", "Bound", "Estimate", "Active units", "Auxiliary gain", "Importance samples", "Test images",
		"Steps × batch", "Minutes",
	}}
	for _, method := range r.Study.Methods {
		trials := trialsOf(r, dataset, method)
		if len(trials) == 0 {
			continue
		}
		row := []string{method}
		for _, column := range vgpColumns {
			row = append(row, g.cells[cellKey{dataset, method, column}].text(numtext.Brief))
		}
		first := trials[0].Values
		scored, steps := first["test_images"], first["steps"]+" × "+first["batch"]
		if first["refined_images"] != "" {
			scored += fmt.Sprintf(" (%s, ±%.2f)", first["refined_images"], trials[0].Number("estimate_error"))
		}
		if first["start_steps"] != "" {
			steps += ", after the VAE's " + first["start_steps"]
		}
		minutes := fmt.Sprintf("%.1f", trials[0].Number("seconds")/60)
		t.Add(append(row, first["importance_samples"], scored, steps, minutes)...)
	}
	return Block{
		Name: "table-" + dataset, Heading: "Test −log p(x) on " + dataset, Tables: []Table{t},
		Text: "In nats, as mean±std (trials); lower is better. Compare only rows with the same steps or time, " +
			"and a bound only with a bound. IWAE's bound is its own, of several draws. " +
			"A VGP whose auxiliary gain is 0 has collapsed to mean-field. " +
			"The last four columns are the first trial's. Where only some test images got all the samples, " +
			"brackets hold their number and the standard error that this adds to the estimate. " +
			"The pixels of binarized-mnist were fixed once, and those of other sets are drawn anew at each use.",
	}
}

func vgpSamples(r *study.Results, dataset string) Block {
	b := Block{
		Name: "samples-" + dataset, Heading: "Samples on " + dataset,
		Text: "Pixel probabilities of images drawn from each model. DRAW's rows are its canvas after each glimpse.",
	}
	var strips []figure.Strip
	for _, method := range r.Study.Methods {
		trials := trialsOf(r, dataset, method)
		if len(trials) == 0 {
			continue
		}
		stages, err := r.Samples(trials[0].Key)
		if err != nil {
			b.Text += fmt.Sprintf(" Left out: %s (%v).", method, err)
			continue
		}
		strip := figure.Strip{Title: method}
		for _, stage := range stages {
			strip = strip.With("", stage)
		}
		strips = append(strips, strip)
	}
	if len(strips) > 0 {
		b.Figure = new(figure.ImageGrid(b.Text, figure.Ink, strips...))
	}
	return b
}
