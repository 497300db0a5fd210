package report

import (
	"cmp"
	"slices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/study"
)

const toyCaption = "Rows 1 and 2 show the trial with the best LL: its data, and the predicted mean ± 2 std against " +
	"the true mean (dashed) ± 2 std (dotted). Row 3 shows the predicted std, as mean ± sd over trials, against the true std (black)."

// toyBlocks are Figures 2 and 4, and the scores behind them.
func toyBlocks(r *study.Results) []Block {
	var pairs [][]string
	for pair := range slices.Chunk(r.Study.Methods, 2) {
		if slices.ContainsFunc(r.Trials, func(t study.Trial) bool { return slices.Contains(pair, t.Method) }) {
			pairs = append(pairs, pair)
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	blocks := []Block{{Name: "figure-2", Heading: "Figure 2. The toy problem", Text: toyCaption, Figure: toyFigure(r, pairs, 1.9)}}
	for i, half := range slices.Collect(slices.Chunk(pairs, 3)) {
		part := string(rune('a' + i))
		blocks = append(blocks, Block{Name: "figure-4" + part, Heading: "Figure 4" + part + ". Figure 2, enlarged", Figure: toyFigure(r, half, 3.1)})
	}
	return append(blocks, toyScores(summarizeResults(r)))
}

func toyFigure(r *study.Results, pairs [][]string, inches float64) *figure.Figure {
	f := &figure.Figure{Description: toyCaption, Rows: make([][]*figure.Panel, 3), Width: inches, Height: 0.5 + 0.6*inches}
	for column, pair := range pairs {
		yLabel := func(label string) string { return []string{label, ""}[min(column, 1)] }
		stds := figure.NewPanel("", "x", yLabel("std")).XRange(-5, 15).YRange(0, 6).Function("", figure.Black, study.ToyGrid(), dataset.ToyStd)
		for row, method := range pair {
			fit := figure.NewPanel(methodLabel(method), "", yLabel("y")).XRange(-5, 15).YRange(-25, 25)
			trials := slices.DeleteFunc(slices.Clone(r.Trials), func(t study.Trial) bool { return t.Method != method || t.Diverged() })
			if len(trials) > 0 {
				drawBestFit(fit, figure.Nth(row), trials)
				mean, spread := r.MeanCurve(method, "std_curve")
				stds.Band("", figure.Nth(row), study.ToyGrid(), mean, spread, 1)
			}
			f.Rows[row] = append(f.Rows[row], fit)
		}
		f.Rows[2] = append(f.Rows[2], stds)
	}
	return f
}

func drawBestFit(p *figure.Panel, style figure.Style, trials []study.Trial) {
	best := slices.MaxFunc(trials, func(a, b study.Trial) int { return cmp.Compare(a.Number("ll"), b.Number("ll")) })
	data := study.ToyData(best.Trial)
	p.Points("", figure.Gray, data.Columns[0].Numbers, data.Columns[1].Numbers)
	p.Band("", style, study.ToyGrid(), best.Curve("mean_curve"), best.Curve("std_curve"), 2)
	p.Function("", figure.Black.Dashed(), study.ToyGrid(), dataset.ToyMean)
	for _, multiple := range []float64{-2, 2} {
		p.Function("", figure.Black.Dotted(), study.ToyGrid(), func(x float64) float64 { return dataset.ToyMean(x) + multiple*dataset.ToyStd(x) })
	}
}

func toyScores(g grid) Block {
	shown := slices.DeleteFunc(check.Metrics(), func(m check.Metric) bool {
		return !slices.Contains([]string{"ll", "mean_rmse", "var_bias", "crps", "coverage90"}, m.Name)
	})
	t := Table{Header: []string{"Method"}}
	for _, metric := range shown {
		t.Header = append(t.Header, metric.Label)
	}
	for _, method := range g.methods {
		row := Cells(methodLabel(method))
		for _, metric := range shown {
			row = append(row, Cell{Text: g.cells[cellKey{"toy", method, metric.Name}].text(paperFormat)})
		}
		t.Rows = append(t.Rows, row)
	}
	return Block{Name: "scores", Heading: "Toy scores", Text: "On 2,000 fresh rows, as mean±std (trials). The paper has no such table.", Tables: []Table{t}}
}
