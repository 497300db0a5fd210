package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/study"
)

func TestKolmogorovSmirnovMatchesOracle(t *testing.T) {
	for _, row := range vvtest.Oracle(t, "ks_exact") {
		want := row.Number("p_value")
		got := ksPValue(int(row.Number("n")), int(row.Number("m")), row.Number("d"))
		vvtest.Near(t, fmt.Sprint("p of ", row), got, want, 1e-12*want)
	}
	// Two of the C(8, 3) = 56 orders part samples of 3 and 5 completely.
	vvtest.Near(t, "p for unequal sizes", ksPValue(3, 5, 1), 2.0/56, 1e-15)
}

// asPrinted is the format of the paper's own tables.
func asPrinted(value float64) string {
	if size := math.Abs(value); 0.01 < size && size < 100 {
		return fmt.Sprintf("%.2f", value)
	}
	return fmt.Sprintf("%.1e", value)
}

func TestTheAuthorsTrialsGiveTheirTables(t *testing.T) {
	content := vvtest.Must(os.ReadFile(filepath.Join(vvtest.Folder(t, "VV_PUBLISHED"), "uci_trials.csv")))(t)
	var theirs []study.Trial
	for _, row := range parseRecords(content) {
		theirs = append(theirs, study.Trial{Key: study.Key{Dataset: row["dataset"], Method: row["method"]}, Values: row})
	}
	metrics := xslices.Map(check.PaperMetrics(), func(m check.Metric) string { return m.Name })
	g := summarize(theirs, metrics)
	if len(printedRecords()) != 77 || len(g.cells) != 770 {
		t.Fatalf("%d cells of Table 2, and %d of the others", len(printedRecords()), len(g.cells))
	}
	for key, want := range printedRecords() {
		if got := g.record(key.method, key.metric); got != want {
			t.Errorf("Table 2, %s, %s: got %v, printed %v", key.method, key.metric, got, want)
		}
	}
	for key, s := range g.cells {
		want := printedCells()[key]
		if !math.IsNaN(s.mean) && (asPrinted(s.mean) != want.mean || want.compare(key.metric, s, 0) == differs) {
			t.Errorf("%v: got %v, printed %v", key, s, want)
		}
	}
}

func trials(method string, values ...string) []study.Trial {
	var all []study.Trial
	for i, value := range values {
		all = append(all, study.Trial{
			Key:    study.Key{Dataset: "yacht", Method: method, Trial: i},
			Values: map[string]string{"ll": value, "mean_bias": value},
		})
	}
	return all
}

func TestWinnersAndTies(t *testing.T) {
	all := append(trials("high", "5", "6", "7", "8"), trials("close", "4", "5", "6", "7")...)
	all = append(all, trials("small", "-1", "0", "0", "2")...)
	all = append(all, trials("few", "5", "6")...)
	all = append(all, trials("diverged", "", "", "", "")...)
	g := summarize(all, []string{"ll", "mean_bias"})
	for key, want := range map[[2]string]record{
		{"high", "ll"}: {1, 1}, {"close", "ll"}: {0, 1}, {"small", "ll"}: {}, {"few", "ll"}: {}, {"diverged", "ll"}: {},
		{"small", "mean_bias"}: {1, 1}, {"high", "mean_bias"}: {},
	} {
		if got := g.record(key[0], key[1]); got != want {
			t.Errorf("%v: got %v, want %v", key, got, want)
		}
	}
}

func TestAgreementCanFail(t *testing.T) {
	twenty := make([]float64, 20)
	for _, c := range []struct {
		metric    string
		mean, std float64
		want      verdict
	}{
		{"ll", -3.09, 0.01, agrees}, {"ll", -3.11, 0.01, differs}, {"ll", -3.3, 0.5, agrees},
		{"ll", -3.6, 1, tooNoisy}, {"ll", -3, 1, tooNoisy}, {"ll", -3.7, 1, differs},
		{"var_bias", -3.014, 0.01, agrees}, {"var_bias", -3.015, 0.01, differs},
		{"var_rmse", 8.3e7, 3.7e8, tooNoisy}, {"var_bias", -3, 2, agrees}, {"var_bias", -3, 3, tooNoisy},
		{"ll", math.NaN(), math.NaN(), differs},
	} {
		ours := &summary{values: twenty, mean: c.mean, std: c.std}
		if got := (printed{mean: "-3.00", std: "1.0e-02"}).compare(c.metric, ours, 1); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestNumbersHaveOneNotation(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", -2.987: "-2.99", 86.764: "86.76", 1201.95: "1202", 0.09421: "0.0942", 4.6e-5: "4.60e-05", 8.3e7: "8.30e+07",
	} {
		if got := numtext.Brief(value); got != want {
			t.Errorf("%v is written %q", value, got)
		}
	}
	for text, want := range map[string]string{
		"9.4e-02": "0.094", "1.0e-02": "0.010", "1.2e+02": "120", "1201.95": "1202", "0.10": "0.10", "4.6e-05": "4.6e-05",
	} {
		if got := reprint(text); got != want {
			t.Errorf("%s is reprinted as %q", text, got)
		}
	}
}

func TestAReportOpensWithASummaryAndContentsThatLeadSomewhere(t *testing.T) {
	recorded := vvtest.Must(study.Recorded())(t)
	d := ForCollection(study.Collection{recorded.Find("uci", study.Corrected), recorded.Find("uci", study.Published)})
	first := d.Blocks[0].Tables[0].Rows[0]
	if !strings.Contains(first[0].Text, "published") || !strings.Contains(first[2].Text, "too noisy to tell") {
		t.Errorf("the summary begins with %v", first)
	}
	for _, format := range []string{"html", "md"} {
		var out strings.Builder
		vvtest.OK(t, d.Render(&out, format))
		links := regexp.MustCompile(`["(]#(uci-[\w-]+)`).FindAllStringSubmatch(out.String(), -1)
		if len(links) != len(d.Blocks)-1 {
			t.Errorf("%s has %d links to %d blocks", format, len(links), len(d.Blocks)-1)
		}
		for _, link := range links {
			if !strings.Contains(out.String(), `id="`+link[1]+`"`) {
				t.Errorf("in %s, %s leads nowhere", format, link[1])
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const name = "=<script>a_b%|"
	table := Table{Header: []string{name}}
	table.Add(name)
	d := Document{Title: name, Blocks: []Block{{Heading: name, Text: name, Tables: []Table{table}}}}
	for format, want := range map[string]string{
		"html": "=&lt;script&gt;a_b%|", "md": `=&lt;script&gt;a\_b%\|`, "tex": `=<script>a\_b\%|`, "csv": "'" + name,
	} {
		var out strings.Builder
		vvtest.OK(t, d.Render(&out, format))
		if all := strings.Count(out.String(), "script"); all == 0 || strings.Count(out.String(), want) != all {
			t.Errorf("%s is not escaped throughout:\n%s", format, out.String())
		}
	}
}

func TestTheRecordedResultsMakeAFullReport(t *testing.T) {
	folder := t.TempDir()
	vvtest.OK(t, ForCollection(vvtest.Must(study.Recorded())(t)).SaveFolder(folder))
	for file, wanted := range map[string][]string{
		"report.md":                        {"Table 9. Sample RMSE (published", "Table 2. Wins (ties) (corrected", "✓"},
		"report.html":                      {"data:image/png;base64,", "Sun et al."},
		"report.tex":                       {`\begin{tabular}`, `\end{document}`},
		"report.csv":                       {"concrete (1030, 8, 1)"},
		"cells.csv":                        {"uci,published,paper,concrete,vbem-star,ll,20,"},
		"toy-published-paper-figure-2.png": {"PNG"},
	} {
		content := string(vvtest.Must(os.ReadFile(filepath.Join(folder, file)))(t))
		for _, text := range wanted {
			if !strings.Contains(content, text) {
				t.Errorf("%s lacks %q", file, text)
			}
		}
	}
}
