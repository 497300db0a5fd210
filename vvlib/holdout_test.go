package vvlib

import (
	"fmt"
	"slices"
	"testing"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// visits has 20 sites of 5 rows, which are also 20 days.
func visits(t *testing.T) *table.Table {
	t.Helper()
	var rows [][]float64
	for i := range 100 {
		rows = append(rows, []float64{float64(i * 7 % 20), float64(i), float64(i * i % 13)})
	}
	return vvtest.Must(fromRows([]string{"site", "x", "y"}, rows))(t)
}

func TestTestRowsNeverMeetTheirTrainingRows(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		column  int
		tested  int
	}{"random": {Options{}, 1, 100}, "groups": {Options{Group: "site"}, 0, 100}, "time": {Options{Time: "site"}, 0, 50}} {
		c.options.Targets = []string{"y"}
		plan, err := Comparison{Options: c.options, Folds: 5}.plan(visits(t))
		vvtest.OK(t, err)
		split, folds := plan.split, plan.folds
		var tested []float64
		for fold := range folds {
			training, test := split(fold)
			seen, asked := training.Columns[c.column].Numbers, test.Columns[c.column].Numbers
			if slices.ContainsFunc(asked, func(v float64) bool { return slices.Contains(seen, v) }) || name == "time" && slices.Max(seen) > slices.Min(asked) {
				t.Errorf("%s, fold %d: trained on %v and tested on %v", name, fold, seen, asked)
			}
			tested = append(tested, test.Columns[1].Numbers...)
		}
		if slices.Sort(tested); folds != 5 || len(tested) != c.tested || len(slices.Compact(tested)) != c.tested {
			t.Errorf("%s: %d folds tested %v", name, folds, tested)
		}
	}
}

func TestFitsHoldOutWhatTheyAreAskedTo(t *testing.T) {
	data := visits(t)
	for want, options := range map[string]Options{
		"100 100 [site x]": {},
		"100 100 [x]":      {Group: "site"},
		"90 10 [site x]":   {Time: "site", Method: "normal"},
		"100 25 [site x]":  {HeldOut: data.Subset(consecutive(0, 25))},
		"100 2 [site x]":   {HeldOut: data.Subset([]int{1, 2}), Method: "normal"},
		"90 10 [x]":        {Group: "site", Method: "normal"},
	} {
		options.Targets, options.Steps = []string{"y"}, 5
		m := vvtest.Must(Fit(t.Context(), data, options))(t)
		if got := fmt.Sprint(m.Training().Rows, m.Training().HeldOutRows, m.Inputs()); got != want {
			t.Errorf("rows, held-out rows and inputs are %s, not %s", got, want)
		}
	}
}
