package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/study"
)

// ForCollection reports each set of results in turn, after a summary and contents. It pools none.
func ForCollection(c study.Collection) Document {
	c = slices.SortedStableFunc(slices.Values(c), inReadingOrder)
	d := Document{Title: "The papers' studies, reproduced", cells: [][]string{cellsHeader}}
	d.Blocks = []Block{overview(c)}
	for _, r := range c {
		for i, b := range ForResults(r).Blocks {
			b.Name = fmt.Sprintf("%s-%s-%s-%s", r.Study.Name, r.Protocol, r.Budget, b.Name)
			if i == 0 {
				b.part = partTitle(r)
			}
			d.Blocks = append(d.Blocks, b)
		}
		if studyReports[r.Study.Name].hasCells {
			d.cells = append(d.cells, cellRows(r)...)
		}
	}
	return d
}

// inReadingOrder follows the papers, and puts first the protocol that can be compared with them.
func inReadingOrder(a, b *study.Results) int {
	place := func(r *study.Results) int {
		position := 2 * slices.IndexFunc(study.Studies(), func(s study.Study) bool { return s.Name == r.Study.Name })
		if r.Protocol != study.Published {
			position++
		}
		return position
	}
	return place(a) - place(b)
}

func partTitle(r *study.Results) string {
	return studyReports[r.Study.Name].title + ": " + conditionsOf(r)
}

// overview has a row for each set of results.
func overview(c study.Collection) Block {
	t := Table{Header: []string{"Study", "Trials", "What it shows"}}
	for _, r := range c {
		var headline string
		if describe := studyReports[r.Study.Name].headline; describe != nil {
			headline = describe(r)
		}
		if missing := len(r.Missing()); missing > 0 {
			headline += fmt.Sprintf(" %d of the trials that were asked for are missing.", missing)
		}
		t.Add(partTitle(r), fmt.Sprint(len(r.Trials)), strings.TrimSpace(headline))
	}
	return Block{
		Name: "summary", Heading: "Summary", Tables: []Table{t},
		Text: "The published protocol does what the authors' code did, flaws included, so its figures can be checked " +
			"against the paper's. The corrected protocol gives a model no target among its inputs and no sight of the " +
			"test rows. That is a harder task, and its figures are often lower. LL is the log likelihood of a test row " +
			"in nats, where higher is better. For a bias or an RMSE, nearer to zero is better.",
	}
}

// contentsPart is an entry in the contents: a block that begins a part, and the blocks of that part.
type contentsPart struct {
	Title  string
	Blocks []Block
}

// contents is empty for a document that has no parts.
func (d Document) contents() []contentsPart {
	var parts []contentsPart
	for _, b := range d.Blocks {
		if b.part != "" {
			parts = append(parts, contentsPart{Title: b.part})
		}
		if len(parts) > 0 && b.Heading != "" {
			last := &parts[len(parts)-1]
			last.Blocks = append(last.Blocks, b)
		}
	}
	return parts
}

// shortHeading drops the protocol and budget, which the contents give once for each part.
func shortHeading(b Block) string {
	heading, _, _ := strings.Cut(b.Heading, " ("+b.conditions+")")
	return heading
}
