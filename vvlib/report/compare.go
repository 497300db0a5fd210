package report

import (
	"fmt"
	"math"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

// secondsToFit is compared beside the scores, though it is not one of them.
var secondsToFit = check.Metric{Name: "seconds", Label: "Seconds to fit"}

// ForComparison reports vvlib.Compare, in one block named "comparison".
func ForComparison(source string, folds []vvlib.Fold) Document {
	g := summarizeFolds(folds)
	text := fmt.Sprintf("Mean±std over %d folds. ", len(folds)/max(1, len(g.methods))) +
		"The winner of each score is bold: the highest LL, or else the nearest to zero. † marks a tie with it, " +
		"by a Kolmogorov–Smirnov test at p ≥ 0.05, which needs at least four folds. Ties include wins."
	block := Block{Name: "comparison", Text: text, Tables: []Table{comparisonTable(g)}}
	return Document{Title: "Methods compared on " + source, Blocks: []Block{block}}
}

func comparedMetrics() []check.Metric { return append(check.Metrics(), secondsToFit) }

// summarizeFolds takes each fold for a trial of a study with one unnamed data set.
func summarizeFolds(folds []vvlib.Fold) grid {
	trials := make([]study.Trial, len(folds))
	for i, f := range folds {
		values := map[string]string{secondsToFit.Name: numtext.Format(f.Seconds)}
		for _, metric := range check.Metrics() {
			values[metric.Name] = numtext.Format(*metric.Of(&f.Scores))
		}
		trials[i] = study.Trial{Key: study.Key{Method: f.Method, Trial: f.Fold}, Values: values}
	}
	names := xslices.Map(comparedMetrics(), func(m check.Metric) string { return m.Name })
	return summarize(trials, names)
}

// comparisonTable has a row for each score, and a column for each method.
func comparisonTable(g grid) Table {
	t := Table{Header: append([]string{"Score"}, g.methods...)}
	records := make([]record, len(g.methods))
	for _, metric := range comparedMetrics() {
		hasWinner := metric.Name != "coverage90" && metric.Name != secondsToFit.Name
		row := Cells(metric.Label)
		for i, method := range g.methods {
			row = append(row, comparisonCell(g.cells[cellKey{"", method, metric.Name}], hasWinner))
			if hasWinner {
				r := g.record(method, metric.Name)
				records[i].wins += r.wins
				records[i].ties += r.ties
			}
		}
		t.Rows = append(t.Rows, row)
	}
	totals := Cells("Wins (ties)")
	for _, r := range records {
		totals = append(totals, Cell{Text: r.String()})
	}
	t.Rows = append(t.Rows, totals)
	return t
}

func comparisonCell(s *summary, hasWinner bool) Cell {
	cell := Cell{Text: threeDigits(s.mean), Bold: hasWinner && s.winner}
	if !math.IsNaN(s.std) {
		cell.Text += fmt.Sprintf("±%.2g", s.std)
	}
	if hasWinner && s.tie && !s.winner {
		cell.Text += " †"
	}
	return cell
}
