package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

// secondsToFit is compared beside the scores, though it is not one of them.
var secondsToFit = check.Metric{Name: "seconds", Label: "Seconds to fit"}

// ForComparison reports vvlib.Compare, in one block named "comparison". Its CSV has a row of numbers for each method.
func ForComparison(source string, folds []vvlib.Fold) Document {
	g := summarizeFolds(folds)
	var first vvlib.Fold // It names what all of them share.
	if len(folds) > 0 {
		first = folds[0]
	}
	targets := strings.Join(first.Targets, ", ")
	count, rows := foldsAndRows(folds, first.Method)
	text := fmt.Sprintf("The target is %s, and the test rows are %s. ", targets, first.TestRows) +
		fmt.Sprintf("There are %d of them, in %d folds. ", rows, count) +
		"Each score is a mean±std over the folds. " +
		"The winner of each score is bold: the highest LL, or else the nearest to zero. † marks a tie with it, " +
		"by a Kolmogorov–Smirnov test at p ≥ 0.05, which needs at least four folds. Ties include wins."
	block := Block{Name: "comparison", Text: text, Tables: []Table{comparisonTable(g)}}
	return Document{
		Title:   fmt.Sprintf("Methods compared for %s on %s", targets, source),
		Blocks:  []Block{block},
		Records: comparisonRecords(g, []string{targets, first.TestRows, strconv.Itoa(count), strconv.Itoa(rows)}),
	}
}

// foldsAndRows counts a method's folds, and the test rows in all of them.
func foldsAndRows(folds []vvlib.Fold, method string) (count, rows int) {
	for _, f := range folds {
		if f.Method == method {
			count++
			rows += f.Scores.Rows
		}
	}
	return count, rows
}

// comparisonRecords has a row for each method. The shared cells are the target, test rows, folds and rows.
func comparisonRecords(g grid, shared []string) [][]string {
	header := []string{"method", "target", "test_rows", "folds", "rows"}
	for _, metric := range comparedMetrics() {
		header = append(header, metric.Name, metric.Name+"_std")
	}
	records := [][]string{append(header, "wins", "ties")}
	for _, method := range g.methods {
		cells := append([]string{method}, shared...)
		for _, metric := range comparedMetrics() {
			s := g.cells[cellKey{"", method, metric.Name}]
			cells = append(cells, numtext.Format(s.mean), numtext.Format(s.std))
		}
		total := totalRecord(g, method)
		records = append(records, append(cells, strconv.Itoa(total.wins), strconv.Itoa(total.ties)))
	}
	return records
}

func hasWinner(metric check.Metric) bool {
	return metric.Name != "coverage90" && metric.Name != secondsToFit.Name
}

// totalRecord counts the scores that a method wins, and wins or ties.
func totalRecord(g grid, method string) (total record) {
	for _, metric := range comparedMetrics() {
		if hasWinner(metric) {
			r := g.record(method, metric.Name)
			total.wins += r.wins
			total.ties += r.ties
		}
	}
	return total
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
	for _, metric := range comparedMetrics() {
		row := plainCells(metric.Label)
		for _, method := range g.methods {
			row = append(row, comparisonCell(g.cells[cellKey{"", method, metric.Name}], hasWinner(metric)))
		}
		t.Rows = append(t.Rows, row)
	}
	totals := []string{"Wins (ties)"}
	for _, method := range g.methods {
		totals = append(totals, totalRecord(g, method).String())
	}
	t.Add(totals...)
	return t
}

func comparisonCell(s *summary, hasWinner bool) Cell {
	cell := Cell{Text: numtext.Brief(s.mean), Bold: hasWinner && s.winner}
	if !math.IsNaN(s.std) {
		cell.Text += fmt.Sprintf("±%.2g", s.std)
	}
	if hasWinner && s.tie && !s.winner {
		cell.Text += " †"
	}
	return cell
}
