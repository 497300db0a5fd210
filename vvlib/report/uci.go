package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/study"
)

// uciReport is Tables 1, 2 and 4–9.
type uciReport struct {
	grid
	// comparable results come from the paper's own protocol and budget.
	comparable bool
}

func newUCIReport(r *study.Results) uciReport {
	g := summarizeResults(r)
	return uciReport{g, r.Study.Name == "uci" && r.Protocol == study.Published && r.Budget != study.Quick}
}

func (u uciReport) blocks() []Block {
	var blocks []Block
	if u.comparable {
		blocks = append(blocks, u.agreement())
	}
	for i, metric := range check.PaperMetrics() {
		if i == 0 {
			blocks = append(blocks, u.metricTable(1, metric), u.winsTable())
		} else {
			blocks = append(blocks, u.metricTable(i+3, metric))
		}
	}
	return blocks
}

func (u uciReport) metricTable(number int, metric check.Metric) Block {
	b := Block{Name: fmt.Sprint("table-", number), Heading: fmt.Sprintf("Table %d. %s", number, metric.Label)}
	b.Text = "Ours as mean±std (trials); below it, the published figure. The winner is bold, and † marks a tie with it."
	if u.comparable {
		b.Text += " ✓ agrees with the published figure and ✗ does not."
	}
	for datasets := range slices.Chunk(u.datasets, 5) {
		t := Table{Header: []string{"Method"}}
		quoted, anyQuoted := []Cell{{Text: "Sun et al. (2019), quoted", Italic: true}}, false
		for _, name := range datasets {
			set, _ := dataset.Named(name) // Results hold only the study's own sets.
			t.Header = append(t.Header, fmt.Sprintf("%s (%d, %d, %d)", name, set.Rows, set.Inputs, set.Targets))
			quoted = append(quoted, Cell{Italic: true})
			if p, ok := printedCells()[cellKey{name, quotedMethod, metric.Name}]; ok {
				quoted[len(quoted)-1].Text, anyQuoted = p.String(), true
			}
		}
		if anyQuoted {
			t.Rows = append(t.Rows, quoted)
		}
		for _, method := range u.methods {
			row := Cells(methodLabel(method))
			for _, name := range datasets {
				row = append(row, u.cell(cellKey{name, method, metric.Name}))
			}
			t.Rows = append(t.Rows, row)
		}
		b.Tables = append(b.Tables, t)
	}
	return b
}

func (u uciReport) cell(key cellKey) Cell {
	c := u.grid.cell(key, paperFormat)
	switch u.verdict(key) {
	case agrees:
		c.Note += " ✓"
	case differs:
		c.Note, c.Alert = c.Note+" ✗", true
	case incomparable:
	}
	return c
}

func (u uciReport) verdict(key cellKey) verdict {
	if !u.comparable || u.cells[key] == nil {
		return incomparable
	}
	return printedCells()[key].compare(key.metric, u.cells[key])
}

func (u uciReport) winsTable() Block {
	t := Table{Header: []string{"Method"}}
	for _, method := range u.methods {
		t.Rows = append(t.Rows, Cells(methodLabel(method)))
	}
	for _, metric := range check.PaperMetrics() {
		t.Header = append(t.Header, metric.Label)
		mostWins := 0
		for _, method := range u.methods {
			mostWins = max(mostWins, u.record(method, metric.Name).wins)
		}
		for i, method := range u.methods {
			ours := u.record(method, metric.Name)
			theirs := printedRecords()[cellKey{method: method, metric: metric.Name}]
			t.Rows[i] = append(t.Rows[i], Cell{Text: ours.String(), Bold: ours.wins == mostWins, Note: theirs.String()})
		}
	}
	return Block{Name: "table-2", Heading: "Table 2. Wins (ties)", Tables: []Table{t}, Text: fmt.Sprintf(
		"Ours over %d of the 10 data sets; below it, the published count. Ties include wins, and mean that an exact "+
			"Kolmogorov–Smirnov test against the winner gives p ≥ 0.05. Three trials or fewer can give no smaller p, and count no ties.",
		len(u.datasets))}
}

func (r record) String() string { return fmt.Sprintf("%d (%d)", r.wins, r.ties) }

func (u uciReport) agreement() Block {
	t := Table{Header: []string{"Metric", "Cells that agree", "Cells that do not"}}
	for _, metric := range check.PaperMetrics() {
		agreeing, others := 0, []string{}
		for _, name := range u.datasets {
			for _, method := range u.methods {
				switch u.verdict(cellKey{name, method, metric.Name}) {
				case agrees:
					agreeing++
				case differs:
					others = append(others, method+" on "+name)
				case incomparable:
				}
			}
		}
		t.Rows = append(t.Rows, Cells(metric.Label, fmt.Sprintf("%d of %d", agreeing, agreeing+len(others)), strings.Join(others, ", ")))
	}
	return Block{
		Name: "agreement", Heading: "Agreement with the paper", Tables: []Table{t},
		Text: "A mean agrees if it is within three standard errors of the difference from the published mean. " +
			"LL may instead be within 0.1 nat; the other metrics are also allowed half of the last printed digit.",
	}
}
