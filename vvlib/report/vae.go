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

// figure3Methods are the seven VAEs of the paper's Figure 3.
var figure3Methods = []string{"fixed-1", "fixed-0.001", "vae", "map", "student", "v3ae-gamma", "v3ae-vbem-star"}

// vaeMetrics are the columns of Tables 3 and 10.
var vaeMetrics = []string{"ll", "mean_rmse", "var_bias", "sample_rmse"}

// paperNumbers are those of a data set's table, and of its figure of all methods.
var paperNumbers = map[string]struct{ table, figure int }{"fashion-mnist": {3, 5}, "mnist": {10, 6}}

func classNames(name string) []string { return dataset.Store{}.Classes(name) }

const gridCaption = "Each strip has test images in class order, the predictive mean, " +
	"the predictive variance drawn as a standard deviation on the scale below, and one true sample. " +
	"Elsewhere 0 is white and 1 black. " +
	"A strip shows its method's trial with the lowest sample RMSE."

// vaeBlocks are Tables 3 and 10 and Figures 3, 5 and 6. Figure 3 for other data
// than Fashion-MNIST is named after them, as in "figure-3-mnist".
func vaeBlocks(r *study.Results) []Block {
	g := summarizeResults(r)
	var blocks []Block
	for _, dataset := range g.datasets {
		table := Block{Name: "table-" + dataset, Heading: "Checks on " + dataset}
		few := Block{Name: "figure-3-" + dataset, Heading: "Figure 3. Means, variances and samples on " + dataset}
		all := Block{Name: "figure-" + dataset, Heading: "All methods on " + dataset}
		if n, ok := paperNumbers[dataset]; ok {
			table.Name, table.Heading = fmt.Sprint("table-", n.table), fmt.Sprintf("Table %d. %s", n.table, table.Heading)
			all.Name, all.Heading = fmt.Sprint("figure-", n.figure), fmt.Sprintf("Figure %d. %s", n.figure, all.Heading)
		}
		if dataset == "fashion-mnist" {
			few.Name = "figure-3"
		}
		blocks = append(blocks,
			vaeTable(r, g, dataset, table),
			vaeGrid(r, dataset, figure3Methods, 1, few),
			vaeGrid(r, dataset, g.methods, 2, all))
	}
	return blocks
}

// trialsOf lists the trials of one method on one data set.
func trialsOf(r *study.Results, dataset, method string) []study.Trial {
	isOther := func(t study.Trial) bool { return t.Dataset != dataset || t.Method != method }
	return slices.DeleteFunc(slices.Clone(r.Trials), isOther)
}

func vaeTable(r *study.Results, g grid, dataset string, b Block) Block {
	t := Table{Header: []string{"Method"}}
	for _, metric := range check.PaperMetrics() {
		if slices.Contains(vaeMetrics, metric.Name) {
			t.Header = append(t.Header, metric.Label)
		}
	}
	t.Header = append(t.Header, "Against the paper", "Steps × batch × codes")
	for _, method := range g.methods {
		trials := trialsOf(r, dataset, method)
		if len(trials) == 0 {
			continue
		}
		row := plainCells(r.Study.Label(method))
		for _, metric := range vaeMetrics {
			key := cellKey{dataset, method, metric}
			cell := g.cell(key, numtext.Brief)
			if printedCells()[key].bold {
				cell.Note += " (best)"
			}
			row = append(row, cell)
		}
		standing := g.standing(dataset, method)
		row = append(row, Cell{Text: string(standing), Alert: standing == rowShort})
		first := trials[0].Values
		row = append(row, Cell{Text: first["steps"] + " × " + first["batch"] + " × " + first["codes"]})
		t.Rows = append(t.Rows, row)
	}
	b.Tables = []Table{t}
	b.Text = "Ours as mean±std (trials); below it, the published figure, from about 450 epochs with 20 codes, " +
		"stopped on the test images. (best) marks the paper's winner and its ties. The best of the rows here is bold, " +
		"and † marks a tie with it, which three trials or fewer cannot show. " +
		standingRule + " The last column is that of the first trial."
	return b
}

// vaeGrid shows that many of each class of the images that the trials kept.
func vaeGrid(r *study.Results, dataset string, methods []string, perClass int, b Block) Block {
	b.Text = gridCaption
	var strips []figure.Strip
	for _, method := range methods {
		trials := slices.DeleteFunc(trialsOf(r, dataset, method), study.Trial.Diverged)
		if len(trials) == 0 {
			continue
		}
		best := slices.MinFunc(trials, func(a, b study.Trial) int {
			return cmp.Compare(a.Number("sample_rmse"), b.Number("sample_rmse"))
		})
		data, prediction, err := r.Strip(best.Key, perClass)
		if err != nil {
			b.Text += fmt.Sprintf(" Left out: %s (%v).", method, err)
			continue
		}
		strip := prediction.Strip(r.Study.Label(method), data, data.Len())
		if len(strips) == 0 {
			for _, class := range classNames(dataset) {
				strip.Columns = append(strip.Columns, slices.Repeat([]string{class}, perClass)...)
			}
		}
		strips = append(strips, strip)
	}
	if len(strips) > 0 {
		b.Figure = new(figure.ImageGrid(gridCaption, figure.Ink, strips...))
	}
	return b
}
