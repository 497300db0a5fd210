package report

import (
	"fmt"

	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/study"
)

// publishedVGP is the table of test −log p(x) in the slides of Tran, Ranganath and
// Blei. The first column names our method of the same kind, if there is one.
var publishedVGP = [][3]string{
	{"", "EoNADE-5, 2 layers, 128 orderings", "84.68"},
	{"", "DBN, 2 layers", "84.55"},
	{"", "DARN, 1 layer", "84.13"},
	{"hvi-1", "DLGM, 1 layer, HVI with 8 leapfrog steps", "85.51 (bound 88.30)"},
	{"vae-1", "DLGM, 1 layer, VAE", "86.76"},
	{"flow-1", "DLGM, 1 layer, flow of 80", "85.10"},
	{"vgp-1", "DLGM, 1 layer, VGP", "84.79"},
	{"iwae-2", "DLGM, 2 layers, IWAE with 50 draws", "82.90"},
	{"vgp-2", "DLGM, 2 layers, VGP", "81.32"},
	{"", "Convolutional VAE, HVI", "81.94 (bound 83.49)"},
	{"draw", "DRAW", "80.97"},
	{"draw-vgp", "DRAW, VGP", "79.88"},
}

// publishedBlock holds no run of ours, and so has no protocol.
const publishedBlock = "published"

// vgpColumns are the scores of a trial that are averaged.
var vgpColumns = []string{"bound", "estimate", "active_units", "auxiliary"}

// vgpBlocks are "table-DATASET" and "samples-DATASET" for each data set, and "published".
func vgpBlocks(r *study.Results) []Block {
	g := summarize(r.Trials, vgpColumns)
	var blocks []Block
	for _, dataset := range g.datasets {
		blocks = append(blocks, vgpTable(r, g, dataset), vgpSamples(r, dataset))
	}
	return append(blocks, slidesTable())
}

func vgpTable(r *study.Results, g grid, dataset string) Block {
	t := Table{Header: []string{
		"Method", "Bound", "Estimate", "Active units", "Auxiliary gain", "Importance samples", "Test images", "Steps × batch",
	}}
	for _, method := range r.Study.Methods {
		trials := trialsOf(r, dataset, method)
		if len(trials) == 0 {
			continue
		}
		row := []string{method}
		for _, column := range vgpColumns {
			row = append(row, g.cells[cellKey{dataset, method, column}].text(vgpFormat))
		}
		first := trials[0].Values
		t.Add(append(row, first["importance_samples"], first["test_images"], first["steps"]+" × "+first["batch"])...)
	}
	return Block{
		Name: "table-" + dataset, Heading: "Test −log p(x) on " + dataset, Tables: []Table{t},
		Text: "In nats, as mean±std (trials); lower is better. Compare only rows with the same steps, " +
			"and a bound only with a bound. IWAE's bound is its own, of several draws. " +
			"A VGP whose auxiliary gain is 0 has collapsed to mean-field.",
	}
}

func vgpFormat(value float64) string { return fmt.Sprintf("%.4g", value) }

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

func slidesTable() Block {
	t := Table{Header: []string{"Published model", "−log p(x)", "Our method of that kind"}}
	for _, row := range publishedVGP {
		t.Add(row[1], row[2], row[0])
	}
	return Block{
		Name: publishedBlock, Heading: "Published figures, for reference", Tables: []Table{t},
		Text: "From the slides of Tran, Ranganath and Blei (2016). " +
			"The rows mix binarisations, networks, bounds and estimates, and had far longer training.",
	}
}
