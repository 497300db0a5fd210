package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/study"
	"github.com/vv/vv/vvlib/vae"
)

// figure3Methods are the seven VAEs of the paper's Figure 3.
var figure3Methods = []string{"fixed-1", "fixed-0.001", "vae", "map", "student", "v3ae-gamma", "v3ae-vbem-star"}

const gridCaption = "Each strip has test images in class order, the predictive mean, the predictive variance drawn as a standard deviation, " +
	"and one true sample. 0 is white and 1 black. A strip shows its method's trial with the lowest sample RMSE."

// vaeBlocks are Tables 3 and 10 and Figures 3, 5 and 6. Figure 3 for other data
// than Fashion-MNIST is named after them, as in "figure-3-mnist".
func vaeBlocks(r *study.Results) []Block {
	g := summarizeResults(r)
	var blocks []Block
	for _, dataset := range g.datasets {
		table, few, all := "-"+dataset, "-3-"+dataset, "-"+dataset
		headings := [2]string{"Checks", "All methods"}
		switch dataset {
		case "fashion-mnist":
			table, few, all, headings = "-3", "-3", "-5", [2]string{"Table 3. Checks", "Figure 5. All methods"}
		case "mnist":
			table, all, headings = "-10", "-6", [2]string{"Table 10. Checks", "Figure 6. All methods"}
		}
		blocks = append(blocks,
			vaeTable(r, g, dataset, Block{Name: "table" + table, Heading: headings[0] + " on " + dataset}),
			vaeGrid(r, dataset, figure3Methods, 1, Block{Name: "figure" + few, Heading: "Figure 3. Means, variances and samples on " + dataset}),
			vaeGrid(r, dataset, g.methods, 2, Block{Name: "figure" + all, Heading: headings[1] + " on " + dataset}))
	}
	return blocks
}

func vaeLabel(name string) string {
	m, _ := vae.MethodNamed(name) // Results hold only the study's own methods.
	return m.Label
}

func vaeTable(r *study.Results, g grid, dataset string, b Block) Block {
	metrics := slices.DeleteFunc(check.PaperMetrics(), func(m check.Metric) bool {
		return !slices.Contains([]string{"ll", "mean_rmse", "var_bias", "sample_rmse"}, m.Name)
	})
	t := Table{Header: []string{"Method"}}
	for _, metric := range metrics {
		t.Header = append(t.Header, metric.Label)
	}
	t.Header = append(t.Header, "Steps × batch × codes")
	for _, method := range g.methods {
		i := slices.IndexFunc(r.Trials, func(t study.Trial) bool { return t.Dataset == dataset && t.Method == method })
		if i < 0 {
			continue
		}
		row := Cells(vaeLabel(method))
		for _, metric := range metrics {
			row = append(row, g.cell(cellKey{dataset, method, metric.Name}, vaeFormat))
		}
		v := r.Trials[i].Values
		t.Rows = append(t.Rows, append(row, Cell{Text: v["steps"] + " × " + v["batch"] + " × " + v["codes"]}))
	}
	b.Tables = []Table{t}
	b.Text = "Ours as mean±std (trials); below it, the published figure, from about 450 epochs with 20 codes, stopped on the test images. " +
		"The best of ours is bold. † marks a tie with it, which three trials or fewer cannot show. The last column is that of the first trial."
	return b
}

// vaeFormat has the digits that tell the methods apart.
func vaeFormat(value float64) string {
	switch size := math.Abs(value); {
	case size >= 1e6 || size < 0.01:
		return strconv.FormatFloat(value, 'e', 1, 64)
	case size >= 10:
		return strconv.FormatFloat(value, 'f', 1, 64)
	}
	return strconv.FormatFloat(value, 'f', 3, 64)
}

// vaeGrid shows that many of each class of the images that the trials kept.
func vaeGrid(r *study.Results, dataset string, methods []string, perClass int, b Block) Block {
	b.Text = gridCaption
	var strips []figure.Strip
	for _, method := range methods {
		trials := slices.DeleteFunc(slices.Clone(r.Trials), func(t study.Trial) bool { return t.Dataset != dataset || t.Method != method || t.Diverged() })
		if len(trials) == 0 {
			continue
		}
		best := slices.MinFunc(trials, func(a, b study.Trial) int { return cmp.Compare(a.Number("sample_rmse"), b.Number("sample_rmse")) })
		kept, err := r.Strip(best.Key)
		if err != nil {
			b.Text += fmt.Sprintf(" Left out: %s (%v).", method, err)
			continue
		}
		var shown []int
		for i := range kept.Data.Len() {
			if i%study.ShownPerClass < perClass {
				shown = append(shown, i)
			}
		}
		strip := kept.Strip(vaeLabel(method), kept.Data, kept.Data.Len())
		for i, row := range strip.Rows {
			strip.Rows[i].Images = row.Images.Subset(shown)
		}
		strips = append(strips, strip)
	}
	if len(strips) > 0 {
		b.Figure = new(figure.ImageGrid(gridCaption, figure.Ink, strips...))
	}
	return b
}
