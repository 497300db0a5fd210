package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/study"
)

// studyReport says how one study is reported.
type studyReport struct {
	title  string
	blocks func(*study.Results) []Block
	// headline says in a sentence or two what the results show. It may be nil.
	headline func(*study.Results) string
	hasCells bool // Its trials have the seven metrics, and so rows in cells.csv.
}

var studyReports = map[string]studyReport{
	"toy": {title: "The toy problem", blocks: toyBlocks, headline: toyHeadline, hasCells: true},
	"uci": {title: "Regression on UCI data", blocks: uciBlocks, headline: uciHeadline, hasCells: true},
	"vae": {title: "Autoencoders", blocks: vaeBlocks, headline: vaeHeadline, hasCells: true},
	"vgp": {title: "The VGP on binary images", blocks: vgpBlocks, headline: vgpHeadline},
}

func conditionsOf(r *study.Results) string {
	return fmt.Sprintf("%s protocol, %s budget", r.Protocol, r.Budget)
}

// ForResults reports one study. Its blocks are named "runs", "agreement",
// "table-1", "figure-2" and so on.
func ForResults(r *study.Results) Document {
	conditions := conditionsOf(r)
	blocks := append([]Block{runsBlock(r)}, studyReports[r.Study.Name].blocks(r)...)
	for i, b := range blocks {
		if b.Name != publishedBlock {
			blocks[i].Heading += " (" + conditions + ")"
			blocks[i].conditions = conditions
		}
	}
	return Document{Title: r.Study.Name + " study, " + conditions, Blocks: blocks}
}

func summarizeResults(r *study.Results) grid {
	metrics := xslices.Map(check.Metrics(), func(m check.Metric) string { return m.Name })
	g := summarize(r.Trials, metrics)
	// A partial run may meet the methods in another order than the paper's.
	slices.SortFunc(g.methods, func(a, b string) int {
		return slices.Index(r.Study.Methods, a) - slices.Index(r.Study.Methods, b)
	})
	return g
}

// runsBlock says where the trials came from, and which are missing or diverged.
func runsBlock(r *study.Results) Block {
	seconds := 0.0
	for _, t := range r.Trials {
		seconds += t.Number("seconds")
	}
	text := fmt.Sprintf("%d trials, which took %s in all, each on one core. Trial t has seed 1234(t+1).",
		len(r.Trials), time.Duration(seconds)*time.Second)
	diverged, missing := r.Gaps()
	if diverged != "" {
		text += " Diverged, and left out of the tables: " + diverged + "."
	}
	if missing != "" {
		text += " Missing: " + missing + "."
	}

	t := Table{Header: []string{"Command", "Backend", "Machine"}}
	seen := map[[3]string]bool{}
	for _, run := range r.Runs {
		row := [3]string{run.Command, run.Backend, run.Machine}
		if !seen[row] {
			seen[row] = true
			t.Add(row[:]...)
		}
	}
	return Block{Name: "runs", Heading: "Runs of the " + r.Study.Name + " study", Text: text, Tables: []Table{t}}
}
