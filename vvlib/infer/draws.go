package infer

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/figure"
)

// Draws are draws of equal weight from a posterior, by name. Printed, they give a summary table.
//
// A name is that of a parameter, such as theta, or of one of its elements, such as theta[0] or w[0,1].
type Draws struct {
	elements []element
	values   *mat.Dense // [elements, draws]
}

type element struct{ name, quantity string }

// rows finds the elements that the names stand for.
func (d *Draws) rows(names ...string) ([]int, error) {
	var rows []int
	for _, name := range names {
		found := len(rows)
		for i, e := range d.elements {
			if e.name == name || e.quantity == name {
				rows = append(rows, i)
			}
		}
		if len(rows) == found {
			return nil, fmt.Errorf("the draws have nothing named %q; they have %s, whose elements count from 0",
				name, strings.Join(d.Names(), ", "))
		}
	}
	return rows, nil
}

// Names lists the parameters and derived values, in the order of the model.
func (d *Draws) Names() []string {
	var names []string
	for _, e := range d.elements {
		names = append(names, e.quantity)
	}
	return slices.Compact(names)
}

// Of returns the draws of a single number.
func (d *Draws) Of(name string) ([]float64, error) {
	rows, err := d.rows(name)
	if err != nil {
		return nil, err
	}
	if len(rows) > 1 {
		return nil, fmt.Errorf("%s has %d elements; name one, such as %s, or use Vectors",
			name, len(rows), d.elements[rows[0]].name)
	}
	return mat.Row(nil, rows[0], d.values), nil
}

// Vectors returns, for each draw, the elements of the named parameters one after another.
func (d *Draws) Vectors(names ...string) ([][]float64, error) {
	rows, err := d.rows(names...)
	if err != nil {
		return nil, err
	}
	vectors := make([][]float64, d.values.RawMatrix().Cols)
	for j := range vectors {
		for _, i := range rows {
			vectors[j] = append(vectors[j], d.values.At(i, j))
		}
	}
	return vectors, nil
}

// Summary describes the draws of one number.
type Summary struct {
	Name             string
	Mean, Std        float64
	Q05, Median, Q95 float64 // The 5%, 50% and 95% quantiles.
}

// Summary describes every element.
func (d *Draws) Summary() []Summary {
	summaries := make([]Summary, len(d.elements))
	for i, e := range d.elements {
		sorted := slices.Sorted(slices.Values(d.values.RawRowView(i)))
		quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
		mean, std := stat.MeanStdDev(sorted, nil)
		summaries[i] = Summary{e.name, mean, std, quantile(0.05), quantile(0.5), quantile(0.95)}
	}
	return summaries
}

// String is the summary as a table. Each row has the decimals that give its std two digits.
func (d *Draws) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tmean\tstd\t5%\tmedian\t95%\t")
	for _, s := range d.Summary() {
		decimals := -1 // As many as it takes.
		if s.Std > 0 && !math.IsInf(s.Std, 0) {
			decimals = max(0, 1-int(math.Floor(math.Log10(s.Std))))
		}
		fmt.Fprint(table, s.Name, "\t")
		for _, value := range []float64{s.Mean, s.Std, s.Q05, s.Median, s.Q95} {
			fmt.Fprint(table, strconv.FormatFloat(value, 'f', decimals, 64), "\t")
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	return text.String()
}

// Pairs plots each of the named numbers against each other, with its histogram on the diagonal.
// With no names it takes every parameter.
func (d *Draws) Pairs(names ...string) (figure.Figure, error) {
	const mostElements, mostPoints = 8, 1000
	if len(names) == 0 {
		names = d.Names()
	}
	rows, err := d.rows(names...)
	if err != nil {
		return figure.Figure{}, err
	}
	if len(rows) > mostElements {
		return figure.Figure{}, fmt.Errorf("a pairs plot has room for %d numbers, not %d; name some, such as %q",
			mostElements, len(rows), d.elements[rows[0]].name)
	}
	const pageWidth, widestPanel = 9, 2.4 // In inches.
	size := min(widestPanel, pageWidth/float64(len(rows)))
	plot := figure.Figure{Width: size, Height: size}
	plot.Description = "Posterior draws of " + strings.Join(names, ", ") + " in pairs, with a histogram of each."
	for _, i := range rows {
		var panels []*figure.Panel
		for _, j := range rows {
			x, y := d.values.RawRowView(j), d.values.RawRowView(i)
			if i == j {
				panels = append(panels, figure.NewPanel("", d.elements[j].name, "density").Histogram("", figure.Blue, x))
				continue
			}
			shown := min(len(x), mostPoints)
			panel := figure.NewPanel("", d.elements[j].name, d.elements[i].name)
			panels = append(panels, panel.Points("", figure.Blue, x[:shown], y[:shown]))
		}
		plot.Rows = append(plot.Rows, panels)
	}
	return plot, nil
}
