package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

const toyCaption = "Rows 1 and 2 show the trial with the best LL: its data, and the predicted mean ± 2 std against " +
	"the true mean (dashed) ± 2 std (dotted). Row 3 shows the predicted std, as mean ± sd over trials, " +
	"against the true std (black)."

// A panel's width in inches, in Figure 2 and in its enlargement.
const smallToyPanel, largeToyPanel = 1.9, 3.1

// toyBlocks are Figures 2 and 4, and the scores behind them.
func toyBlocks(r *study.Results) []Block {
	var pairs [][]string // The methods of each column.
	for pair := range slices.Chunk(r.Study.Methods, 2) {
		if slices.ContainsFunc(r.Trials, func(t study.Trial) bool { return slices.Contains(pair, t.Method) }) {
			pairs = append(pairs, pair)
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	blocks := []Block{{
		Name:    "figure-2",
		Heading: "Figure 2. The toy problem",
		Text:    toyCaption,
		Figure:  toyFigure(r, pairs, smallToyPanel),
	}}
	part := 'a'
	for half := range slices.Chunk(pairs, 3) {
		blocks = append(blocks, Block{
			Name:    "figure-4" + string(part),
			Heading: "Figure 4" + string(part) + ". Figure 2, enlarged",
			Figure:  toyFigure(r, half, largeToyPanel),
		})
		part++
	}
	return append(blocks, toyScores(r))
}

// toyFigure has a column for each pair of methods: their two fits, above both their stds.
func toyFigure(r *study.Results, pairs [][]string, inches float64) *figure.Figure {
	const stdRow = 2
	rows := make([][]*figure.Panel, stdRow+1)
	fitLabel, stdLabel := "y", "std" // Only the first column has them.
	for _, pair := range pairs {
		stds := figure.NewPanel("", "x", stdLabel).XRange(-5, 15).YRange(0, 6)
		stds.Function("true", figure.Black, study.ToyGrid(), dataset.ToyStd)
		for row, method := range pair {
			fit := figure.NewPanel(r.Study.Label(method), "", fitLabel).XRange(-5, 15).YRange(-25, 25)
			trials := slices.DeleteFunc(slices.Clone(r.Trials), func(t study.Trial) bool {
				return t.Method != method || t.Diverged()
			})
			if len(trials) > 0 {
				drawBestFit(fit, figure.Nth(row), trials)
				mean, spread := r.MeanCurve(method, "std_curve")
				stds.Band(r.Study.Label(method), figure.Nth(row), study.ToyGrid(), mean, spread, 1)
			}
			rows[row] = append(rows[row], fit)
		}
		rows[stdRow] = append(rows[stdRow], stds)
		fitLabel, stdLabel = "", ""
	}
	return &figure.Figure{Description: toyCaption, Rows: rows, Width: inches, Height: 0.5 + 0.6*inches}
}

func drawBestFit(p *figure.Panel, style figure.Style, trials []study.Trial) {
	best := slices.MaxFunc(trials, func(a, b study.Trial) int { return cmp.Compare(a.Number("ll"), b.Number("ll")) })
	data := study.ToyData(best.Trial)
	p.Points("", figure.Gray, data.Columns[0].Numbers, data.Columns[1].Numbers)
	p.Band("predicted", style, study.ToyGrid(), best.Curve("mean_curve"), best.Curve("std_curve"), 2)
	p.Function("true", figure.Black.Dashed(), study.ToyGrid(), dataset.ToyMean)
	for _, multiple := range []float64{-2, 2} {
		edge := func(x float64) float64 { return dataset.ToyMean(x) + multiple*dataset.ToyStd(x) }
		p.Function("", figure.Black.Dotted(), study.ToyGrid(), edge)
	}
}

func toyHeadline(r *study.Results) string {
	g := summarizeResults(r)
	for _, key := range g.keys("ll") {
		if s := g.cells[key]; s.winner {
			return fmt.Sprintf("Of %d methods, %s has the best LL on fresh rows: %s.",
				len(g.methods), r.Study.Label(key.method), numtext.Brief(s.mean))
		}
	}
	return ""
}

func toyScores(r *study.Results) Block {
	g := summarizeResults(r)
	shown := slices.DeleteFunc(check.Metrics(), func(m check.Metric) bool {
		return !slices.Contains([]string{"ll", "mean_rmse", "var_bias", "crps", "coverage90"}, m.Name)
	})
	t := Table{Header: []string{"Method"}}
	for _, metric := range shown {
		t.Header = append(t.Header, metric.Label)
	}
	for _, method := range g.methods {
		row := []string{r.Study.Label(method)}
		for _, metric := range shown {
			row = append(row, g.cells[cellKey{"toy", method, metric.Name}].text(numtext.Brief))
		}
		t.Add(row...)
	}
	return Block{
		Name:    "scores",
		Heading: "Toy scores",
		Text:    "On 2,000 fresh rows, as mean±std (trials). The paper has no such table.",
		Tables:  []Table{t},
	}
}
