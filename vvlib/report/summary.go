package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/study"
)

type cellKey struct{ dataset, method, metric string }

// summary is one metric of one method on one data set, over trials.
type summary struct {
	values    []float64 // Without those of trials that have none.
	mean, std float64
	winner    bool
	tie       bool // With the winner, who ties with itself.
}

// grid holds a summary for each cell that has trials.
type grid struct {
	datasets, methods []string // In order of first appearance.
	cells             map[cellKey]*summary
}

func summarize(trials []study.Trial, metrics []string) grid {
	g := grid{cells: map[cellKey]*summary{}}
	for _, t := range trials {
		g.datasets = appendNew(g.datasets, t.Dataset)
		g.methods = appendNew(g.methods, t.Method)
		for _, metric := range metrics {
			key := cellKey{t.Dataset, t.Method, metric}
			if g.cells[key] == nil {
				g.cells[key] = &summary{}
			}
			if value := t.Number(metric); !math.IsNaN(value) {
				g.cells[key].values = append(g.cells[key].values, value)
			}
		}
	}
	for _, s := range g.cells {
		s.mean, s.std = stat.MeanStdDev(s.values, nil)
	}
	for _, dataset := range g.datasets {
		for _, metric := range metrics {
			g.rank(dataset, metric)
		}
	}
	return g
}

// keys lists the cells of one metric that have trials.
func (g grid) keys(metric string) []cellKey {
	var keys []cellKey
	for _, dataset := range g.datasets {
		for _, method := range g.methods {
			if key := (cellKey{dataset, method, metric}); g.cells[key] != nil {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// rank marks the highest mean LL, or for any other metric the mean nearest to zero.
func (g grid) rank(dataset, metric string) {
	var rivals []*summary
	for _, method := range g.methods {
		if s := g.cells[cellKey{dataset, method, metric}]; s != nil && !math.IsNaN(s.mean) {
			rivals = append(rivals, s)
		}
	}
	if len(rivals) == 0 {
		return
	}
	winner := slices.MinFunc(rivals, func(a, b *summary) int {
		if metric == "ll" {
			return cmp.Compare(b.mean, a.mean)
		}
		return cmp.Compare(math.Abs(a.mean), math.Abs(b.mean))
	})
	for _, s := range rivals {
		s.winner = s == winner
		s.tie = s.winner || ties(s.values, winner.values)
	}
}

// cell shows ours, marked as a winner or a tie, above the published figure.
func (g grid) cell(key cellKey, format func(float64) string) Cell {
	s := g.cells[key]
	if s == nil {
		return Cell{Text: "not run"}
	}
	c := Cell{Text: s.text(format), Bold: s.winner}
	if p, ok := printedCells()[key]; ok {
		c.Note = p.String()
	}
	if s.tie && !s.winner {
		c.Text += " †"
	}
	return c
}

func (s *summary) text(format func(float64) string) string {
	switch len(s.values) {
	case 0:
		return "diverged"
	case 1:
		return format(s.mean) + " (1)"
	}
	return fmt.Sprintf("%s±%s (%d)", format(s.mean), format(s.std), len(s.values))
}

// record counts the data sets on which a method wins, and wins or ties.
type record struct{ wins, ties int }

func (r record) String() string { return fmt.Sprintf("%d (%d)", r.wins, r.ties) }

func (g grid) record(method, metric string) record {
	var r record
	for _, dataset := range g.datasets {
		if s := g.cells[cellKey{dataset, method, metric}]; s != nil && s.tie {
			r.ties++
			if s.winner {
				r.wins++
			}
		}
	}
	return r
}
