package report

import (
	"fmt"
	"strings"

	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

// How grey pixels were made binary. A question mark says that we could not confirm it.
const (
	fixedPixels, probablyFixed = "fixed", "fixed?"
	drawnPixels, probablyDrawn = "drawn anew", "drawn anew?"
	unknownPixels              = "unknown"
)

// slide is one published test −log p(x), in nats.
type slide struct {
	model, estimate, bound, binarisation string
	method                               string // Ours of the same kind, if there is one.
}

// slides are the table of Tran, Ranganath and Blei (2016). The figures of Burda, Grosse and
// Salakhutdinov (2016) are estimates from 5,000 draws, and two of them are not in that table.
var slides = []slide{
	{"EoNADE-5, 2 layers, 128 orderings", "84.68", "", probablyFixed, ""},
	{"DBN, 2 layers", "84.55", "", probablyFixed, ""},
	{"DARN, 1 layer", "84.13", "", probablyFixed, ""},
	{"DLGM, 1 layer, HVI with 8 leapfrog steps", "85.51", "88.30", probablyFixed, "hvi-1"},
	{"DLGM, 1 layer, VAE", "86.76", "", drawnPixels, "vae-1"},
	{"DLGM, 1 layer, IWAE with 50 draws (Burda et al.)", "84.78", "", drawnPixels, "iwae-1"},
	{"DLGM, 1 layer, flow of 80", "", "85.10", probablyFixed, "flow-1"},
	{"DLGM, 1 layer, VGP", "", "84.79", unknownPixels, "vgp-1"},
	{"DLGM, 2 layers, VAE (Burda et al.)", "85.33", "", drawnPixels, "vae-2"},
	{"DLGM, 2 layers, IWAE with 50 draws", "82.90", "", drawnPixels, "iwae-2"},
	{"DLGM, 2 layers, VGP", "", "81.32", unknownPixels, "vgp-2"},
	{"Convolutional VAE, HVI", "81.94", "83.49", probablyDrawn, ""},
	{"DRAW", "", "80.97", probablyFixed, "draw"},
	{"DRAW, VGP", "", "79.88", probablyDrawn, "draw-vgp"},
}

// binarisations are those of the study's sets that can be compared with the slides.
var binarisations = map[string]string{"binarized-mnist": fixedPixels, "mnist": drawnPixels}

// publishedBlock says for itself which runs it holds, since it may hold none.
const publishedBlock = "published"

// besideSlides has each published row, once for each binarisation under which ours was run.
func besideSlides(r *study.Results, g grid) Block {
	t := Table{Header: []string{
		"Published model", "Estimate", "Bound", "Binarisation",
		"Our method", "Our estimate", "Our bound", "Our binarisation",
	}}
	for _, s := range slides {
		published := []string{s.model, s.estimate, s.bound, s.binarisation, s.method}
		before := len(t.Rows)
		for _, dataset := range g.datasets {
			estimate, bound := g.cells[cellKey{dataset, s.method, "estimate"}], g.cells[cellKey{dataset, s.method, "bound"}]
			if estimate != nil && binarisations[dataset] != "" {
				t.Add(append(published, estimate.text(numtext.Brief), bound.text(numtext.Brief), binarisations[dataset])...)
			}
		}
		switch {
		case s.method == "":
			t.Add(append(published, "", "", "")...)
		case len(t.Rows) == before:
			t.Add(append(published, "not run", "", "")...)
		}
	}
	return Block{
		Name: publishedBlock, Heading: "Published figures beside ours (" + conditionsOf(r) + ")", Tables: []Table{t},
		Text: "Test −log p(x) on MNIST, in nats; lower is better. The published figures are from the slides of " +
			"Tran, Ranganath and Blei (2016), and their networks and training differ from row to row. " +
			"Pixels that were fixed once score about 2 nats worse than those drawn anew at each use. " +
			"A question mark is a binarisation that we could not confirm. Ours are mean±std (trials).",
	}
}

// vgpHeadline compares each VGP with the mean-field model of the same networks and updates.
func vgpHeadline(r *study.Results) string {
	g := summarize(r.Trials, vgpColumns)
	var gaps []string
	for _, dataset := range g.datasets {
		for _, pair := range [][2]string{{"vgp-1", "vae-1"}, {"vgp-2", "vae-2"}, {"draw-vgp", "draw"}} {
			vgp, meanField := g.cells[cellKey{dataset, pair[0], "estimate"}], g.cells[cellKey{dataset, pair[1], "estimate"}]
			if vgp != nil && meanField != nil {
				gaps = append(gaps, fmt.Sprintf("%s has %s against %s for %s on %s",
					pair[0], numtext.Brief(vgp.mean), numtext.Brief(meanField.mean), pair[1], dataset))
			}
		}
	}
	if len(gaps) == 0 {
		return "No VGP was run together with its mean-field baseline."
	}
	return "In nats of test −log p(x), where lower is better, " + strings.Join(gaps, "; ") + "."
}
