package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

// tableNumbers holds the paper's table of each metric.
var tableNumbers = map[string]int{
	"ll": 1, "mean_bias": 4, "mean_rmse": 5, "var_bias": 6, "var_rmse": 7, "sample_bias": 8, "sample_rmse": 9,
}

const correctedCaveat = "The published figures answer an easier question. On carbon, energy and naval they had a " +
	"target among the inputs, which lifts the best LL by 2 to 3 nats."

// datasetsAcross is how many data sets stand side by side, as in the paper.
const datasetsAcross = 5

// uciReport is Tables 1, 2 and 4–9.
type uciReport struct {
	grid
	study study.Study
	// comparable results come from the paper's own protocol and budget.
	comparable bool
	corrected  bool
}

func newUCIReport(r *study.Results) uciReport {
	return uciReport{
		grid:       summarizeResults(r),
		study:      r.Study,
		corrected:  r.Protocol == study.Corrected,
		comparable: r.Study.Name == "uci" && r.Protocol == study.Published && r.Budget != study.Quick,
	}
}

func uciBlocks(r *study.Results) []Block {
	u := newUCIReport(r)
	var blocks []Block
	if u.comparable {
		blocks = append(blocks, u.agreement())
	}
	for _, metric := range check.PaperMetrics() {
		blocks = append(blocks, u.metricBlock(metric))
		if metric.Name == "ll" {
			blocks = append(blocks, u.winsBlock())
		}
	}
	return blocks
}

func (u uciReport) metricBlock(metric check.Metric) Block {
	number := tableNumbers[metric.Name]
	b := Block{
		Name:    fmt.Sprint("table-", number),
		Heading: fmt.Sprintf("Table %d. %s", number, metric.Label),
		Text: "Ours as mean±std (trials); below it, the published figure. " +
			"The winner is bold, and † marks a tie with it.",
	}
	if u.comparable {
		b.Text += " ✓ agrees with the published figure, ✗ differs from it, and ? is too noisy to tell."
	}
	if u.corrected {
		b.Text += " " + correctedCaveat
	}
	for datasets := range slices.Chunk(u.datasets, datasetsAcross) {
		b.Tables = append(b.Tables, u.metricTable(metric.Name, datasets))
	}
	return b
}

func (u uciReport) metricTable(metric string, datasets []string) Table {
	t := Table{Header: []string{"Method"}}
	for _, name := range datasets {
		set, _ := dataset.Store{}.Named(name) // Results hold only the study's own sets.
		t.Header = append(t.Header, fmt.Sprintf("%s (%d, %d, %d)", name, set.Rows, set.Inputs, set.Targets))
	}
	if row, ok := quotedRow(metric, datasets); ok {
		t.Rows = append(t.Rows, row)
	}
	for _, method := range u.methods {
		row := plainCells(u.study.Label(method))
		for _, name := range datasets {
			row = append(row, u.cell(cellKey{name, method, metric}))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// quotedRow is the row that the paper quotes from Sun et al., if it has any of these cells.
func quotedRow(metric string, datasets []string) (row []Cell, ok bool) {
	row = []Cell{{Text: "Sun et al. (2019), quoted", Italic: true}}
	for _, name := range datasets {
		c := Cell{Italic: true}
		if p, found := printedCells()[cellKey{name, quotedMethod, metric}]; found {
			c.Text = p.String()
			ok = true
		}
		row = append(row, c)
	}
	return row, ok
}

func (u uciReport) cell(key cellKey) Cell {
	c := u.grid.cell(key, numtext.Brief)
	switch u.verdict(key) {
	case agrees:
		c.Note += " ✓"
	case differs:
		c.Note += " ✗"
		c.Alert = true
	case tooNoisy:
		c.Note += " ?"
	case incomparable:
	}
	return c
}

func (u uciReport) verdict(key cellKey) verdict {
	if !u.comparable || u.cells[key] == nil {
		return incomparable
	}
	return printedCells()[key].compare(key.metric, u.cells[key], typicalSize(key, u.study.Methods))
}

func (u uciReport) winsBlock() Block {
	t := Table{Header: []string{"Method"}}
	for _, method := range u.methods {
		t.Add(u.study.Label(method))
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
	text := fmt.Sprintf("Ours over %d of the 10 data sets; below it, the published count. Ties include wins, "+
		"and mean that an exact Kolmogorov–Smirnov test against the winner gives p ≥ 0.05. "+
		"Three trials or fewer can give no smaller p, and count no ties.", len(u.datasets))
	return Block{Name: "table-2", Heading: "Table 2. Wins (ties)", Text: text, Tables: []Table{t}}
}

// byVerdict names the cells of one metric under each verdict.
func (u uciReport) byVerdict(metric string) map[verdict][]string {
	cells := map[verdict][]string{}
	for _, key := range u.keys(metric) {
		v := u.verdict(key)
		cells[v] = append(cells[v], key.method+" on "+key.dataset)
	}
	return cells
}

func (u uciReport) agreement() Block {
	t := Table{Header: []string{"Metric", "Agree", "Too noisy to tell", "Differ", "The cells that differ"}}
	for _, metric := range check.PaperMetrics() {
		cells := u.byVerdict(metric.Name)
		count := func(v verdict) string { return strconv.Itoa(len(cells[v])) }
		t.Add(metric.Label, count(agrees), count(tooNoisy), count(differs), strings.Join(cells[differs], ", "))
	}
	return Block{Name: "agreement", Heading: "Agreement with the paper", Text: verdictRule, Tables: []Table{t}}
}

func uciHeadline(r *study.Results) string {
	u := newUCIReport(r)
	if len(u.methods) == 0 {
		return ""
	}
	wins := func(method string) int { return u.record(method, "ll").wins }
	leader := slices.MaxFunc(u.methods, func(a, b string) int { return wins(a) - wins(b) })
	headline := fmt.Sprintf("%s has the best LL on %d of %d data sets.",
		u.study.Label(leader), wins(leader), len(u.datasets))
	if u.corrected {
		return headline + " " + correctedCaveat
	}
	if !u.comparable {
		return headline
	}
	inLL, inOthers := map[verdict]int{}, map[verdict]int{}
	for _, metric := range check.PaperMetrics() {
		counts := inOthers
		if metric.Name == "ll" {
			counts = inLL
		}
		for v, cells := range u.byVerdict(metric.Name) {
			counts[v] += len(cells)
		}
	}
	describe := func(counts map[verdict]int) string {
		return fmt.Sprintf("agree %d, too noisy to tell %d, differ %d", counts[agrees], counts[tooNoisy], counts[differs])
	}
	return fmt.Sprintf("Cells of LL against the paper's: %s. Of the other six metrics: %s. %s",
		describe(inLL), describe(inOthers), headline)
}
