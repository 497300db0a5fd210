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
	blocks   func(*study.Results) []Block
	hasCells bool // Its trials have the seven metrics, and so rows in cells.csv.
}

var studyReports = map[string]studyReport{
	"toy": {blocks: toyBlocks, hasCells: true},
	"uci": {blocks: uciBlocks, hasCells: true},
	"vae": {blocks: vaeBlocks, hasCells: true},
	"vgp": {blocks: vgpBlocks},
}

// ForResults reports one study. Its blocks are named "runs", "agreement",
// "table-1", "figure-2" and so on.
func ForResults(r *study.Results) Document {
	conditions := fmt.Sprintf("%s protocol, %s budget", r.Protocol, r.Budget)
	blocks := append([]Block{runsBlock(r)}, studyReports[r.Study.Name].blocks(r)...)
	for i, b := range blocks {
		if b.Name != publishedBlock {
			blocks[i].Heading += " (" + conditions + ")"
		}
	}
	return Document{Title: r.Study.Name + " study, " + conditions, Blocks: blocks}
}

// ForCollection reports each set of results in turn, and pools none.
func ForCollection(c study.Collection) Document {
	d := Document{Title: "Variational Variance, reproduced", cells: [][]string{cellsHeader}}
	for _, r := range c {
		for _, b := range ForResults(r).Blocks {
			b.Name = fmt.Sprintf("%s-%s-%s-%s", r.Study.Name, r.Protocol, r.Budget, b.Name)
			d.Blocks = append(d.Blocks, b)
		}
		if studyReports[r.Study.Name].hasCells {
			d.cells = append(d.cells, cellRows(r)...)
		}
	}
	return d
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
