package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/study"
)

// ForResults reports one study. Its blocks are named "runs", "agreement",
// "table-1", "figure-2" and so on.
func ForResults(r *study.Results) Document {
	d := Document{Title: fmt.Sprintf("%s study, %s protocol, %s budget", r.Study.Name, r.Protocol, r.Budget), Blocks: []Block{runsBlock(r)}}
	switch r.Study.Name {
	case "toy":
		d.Blocks = append(d.Blocks, toyBlocks(r)...)
	case "uci":
		d.Blocks = append(d.Blocks, newUCIReport(r).blocks()...)
	case "vae":
		d.Blocks = append(d.Blocks, vaeBlocks(r)...)
	case "vgp":
		d.Blocks = append(d.Blocks, vgpBlocks(r)...)
	}
	for i, b := range d.Blocks {
		if b.Name != publishedBlock {
			d.Blocks[i].Heading += fmt.Sprintf(" (%s protocol, %s budget)", r.Protocol, r.Budget)
		}
	}
	return d
}

// ForCollection reports each set of results in turn, and pools none.
func ForCollection(c study.Collection) Document {
	d := Document{Title: "Variational Variance, reproduced"}
	for _, r := range c {
		for _, b := range ForResults(r).Blocks {
			b.Name = fmt.Sprintf("%s-%s-%s-%s", r.Study.Name, r.Protocol, r.Budget, b.Name)
			d.Blocks = append(d.Blocks, b)
		}
	}
	return d
}

func summarizeResults(r *study.Results) grid {
	g := summarize(r.Trials, xslices.Map(check.Metrics(), func(m check.Metric) string { return m.Name }))
	// A partial run may meet the methods in another order than the paper's.
	slices.SortFunc(g.methods, func(a, b string) int { return slices.Index(r.Study.Methods, a) - slices.Index(r.Study.Methods, b) })
	return g
}

func methodLabel(name string) string {
	if name == study.DetlefsenFixed {
		return "Detlefsen, fixed"
	}
	if m, err := regress.MethodNamed(name); err == nil {
		return m.Label
	}
	return name
}

// runsBlock says where the trials came from, and which are missing or diverged.
func runsBlock(r *study.Results) Block {
	var diverged []study.Key
	seconds := 0.0
	for _, t := range r.Trials {
		if seconds += t.Number("seconds"); t.Diverged() {
			diverged = append(diverged, t.Key)
		}
	}
	b := Block{Name: "runs", Heading: "Runs of the " + r.Study.Name + " study"}
	b.Text = fmt.Sprintf("%d trials, which took %s in all, each on one core. Trial t has seed 1234(t+1).",
		len(r.Trials), time.Duration(seconds)*time.Second)
	if len(diverged) > 0 {
		b.Text += " Diverged, and left out of the tables: " + DescribeTrials(diverged) + "."
	}
	if missing := r.Missing(); len(missing) > 0 {
		b.Text += " Missing: " + DescribeTrials(missing) + "."
	}
	t := Table{Header: []string{"Command", "Backend", "Machine"}}
	for _, run := range r.Runs {
		row := Cells(run.Command, run.Backend, run.Machine)
		if !slices.ContainsFunc(t.Rows, func(earlier []Cell) bool { return slices.Equal(earlier, row) }) {
			t.Rows = append(t.Rows, row)
		}
	}
	b.Tables = []Table{t}
	return b
}

// DescribeTrials names trials cell by cell, with runs of them as ranges.
func DescribeTrials(keys []study.Key) string {
	var cells []string
	trials := map[string][]int{}
	for _, key := range keys {
		cell := key.Method + " on " + key.Dataset
		cells, trials[cell] = appendNew(cells, cell), append(trials[cell], key.Trial)
	}
	return strings.Join(xslices.Map(cells, func(cell string) string {
		return fmt.Sprintf("%s (trial %s)", cell, ranges(trials[cell]))
	}), "; ")
}

func ranges(numbers []int) string {
	var parts []string
	first := 0
	for i, n := range numbers {
		if i+1 < len(numbers) && numbers[i+1] == n+1 {
			continue
		}
		part := strconv.Itoa(n)
		if first < i {
			part = fmt.Sprint(numbers[first], "-", n)
		}
		parts, first = append(parts, part), i+1
	}
	return strings.Join(parts, ", ")
}
