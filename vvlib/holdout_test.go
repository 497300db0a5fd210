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
			met := slices.ContainsFunc(asked, func(v float64) bool { return slices.Contains(seen, v) })
			if met || (name == "time" && slices.Max(seen) > slices.Min(asked)) {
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

func TestRowsThatAreEqualByChanceAreNotCopies(t *testing.T) {
	var rows [][]float64
	for i := range 600 { // Three kinds of row, with a rare outcome that is likeliest in the last.
		rows = append(rows, []float64{float64(i % 3), map[bool]float64{true: 1}[i%41 == 0 || i%60 == 2]})
	}
	data := vvtest.Must(fromRows([]string{"kind", "y"}, rows))(t)
	if copies := originals(data, roles{inputs: []int{0}, targets: []int{1}}); copies != nil {
		t.Errorf("the copies are %v", copies)
	}
}

func TestEveryRowTrainsSomeMember(t *testing.T) {
	data := visits(t)
	for _, options := range []Options{{}, {Time: "site"}, {Group: "site"}} {
		options.Targets = []string{"y"}
		_, learner, err := estimatorFor(options)
		vvtest.OK(t, err)
		plan, r := vvtest.Must(learner.Plan(data.Len()))(t), vvtest.Must(assignRoles(data, options))(t)
		split := vvtest.Must(splitRows(data, r, plan, options))(t)
		heldOut := slices.Sorted(slices.Values(slices.Concat(split.Folds...)))
		if len(split.Folds) < 2 || len(slices.Compact(heldOut)) != split.HeldOut() || len(split.Training) != data.Len() {
			t.Errorf("under %+v the folds are %v", options, split.Folds)
		}
	}
}
