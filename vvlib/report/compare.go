package report

import (
	"fmt"
	"math"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

// ForComparison reports vvlib.Compare, in one block named "comparison".
func ForComparison(source string, folds []vvlib.Fold) Document {
	names, trials := []string{"seconds"}, make([]study.Trial, len(folds))
	for i, f := range folds {
		trials[i] = study.Trial{Key: study.Key{Method: f.Method, Trial: f.Fold}, Values: map[string]string{"seconds": numtext.Format(f.Seconds)}}
		for _, m := range check.Metrics() {
			names, trials[i].Values[m.Name] = appendNew(names, m.Name), numtext.Format(*m.Of(&f.Scores))
		}
	}
	g, t := summarize(trials, names), Table{Header: []string{"Score"}}
	t.Header = append(t.Header, g.methods...)
	records := make([]record, len(g.methods))
	for _, metric := range append(check.Metrics(), check.Metric{Name: "seconds", Label: "Seconds to fit"}) {
		row := Cells(metric.Label)
		for i, method := range g.methods {
			s := g.cells[cellKey{"", method, metric.Name}]
			cell := Cell{Text: threeDigits(s.mean)}
			if !math.IsNaN(s.std) {
				cell.Text += "±" + fmt.Sprintf("%.2g", s.std)
			}
			if metric.Name != "coverage90" && metric.Name != "seconds" {
				r := g.record(method, metric.Name)
				records[i].wins, records[i].ties, cell.Bold = records[i].wins+r.wins, records[i].ties+r.ties, s.winner
				if s.tie && !s.winner {
					cell.Text += " †"
				}
			}
			row = append(row, cell)
		}
		t.Rows = append(t.Rows, row)
	}
	summary := Cells("Wins (ties)")
	for _, r := range records {
		summary = append(summary, Cell{Text: r.String()})
	}
	t.Rows = append(t.Rows, summary)
	return Document{Title: "Methods compared on " + source, Blocks: []Block{{Name: "comparison", Tables: []Table{t}, Text: fmt.Sprintf(
		"Mean±std over %d folds. The winner of each score is bold: the highest LL, or else the nearest to zero. † marks a tie with it, "+
			"by a Kolmogorov–Smirnov test at p ≥ 0.05, which needs at least four folds. Ties include wins.", len(folds)/max(1, len(g.methods)))}}}
}
