// Command ablation takes one part of the ensemble out at a time, and prints how
// much held-out likelihood that costs, as a Markdown table.
//
//	go run ./bench/ablation TABLE...
//
// Each table has a target y. A fifth of its rows score the fits to the rest.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/ensemble"
	"github.com/vv/vv/vvlib/table"
)

var changes = []struct {
	name  string
	apply func(*ensemble.Settings)
}{
	{"The default: LL", nil},
	{"One member", func(s *ensemble.Settings) { s.Members, s.Folds = 1, 1 }},
	{"One Student-t", func(s *ensemble.Settings) { s.Freedom = []float64{6} }},
	{"No input code", func(s *ensemble.Settings) { s.Bins = 0 }},
	{"No whitening or plane", func(s *ensemble.Settings) { s.Whiten, s.Plane = false, false }},
	{"No warp", func(s *ensemble.Settings) { s.Warp = false }},
	{"No effects of categories", func(s *ensemble.Settings) { s.Effects = false }},
	{"No screening", func(s *ensemble.Settings) { s.Screen = false }},
	{"One round", func(s *ensemble.Settings) { s.Rounds = 1 }},
	{"No calibration", func(s *ensemble.Settings) { s.Calibrate = false }},
}

func main() {
	paths := os.Args[1:]
	fmt.Printf("| Change | %s |\n%s|\n", strings.Join(paths, " | "), strings.Repeat("|---", 1+len(paths)))
	usual := make([]float64, len(paths))
	for _, change := range changes {
		fmt.Printf("| %s |", change.name)
		for i, path := range paths {
			ll, err := score(path, change.apply)
			if err != nil {
				log.Fatal(err)
			}
			fmt.Printf(" %+.2f |", ll-usual[i])
			if change.apply == nil {
				usual[i] = ll
			}
		}
		fmt.Println()
	}
}

func score(path string, change func(*ensemble.Settings)) (float64, error) {
	t, err := table.ReadFile(path)
	if err != nil {
		return 0, err
	}
	test, training := t.Split(0.2, 1)
	model, err := vvlib.Fit(context.Background(), training, vvlib.Options{Targets: []string{"y"}, Adjust: change})
	if err != nil {
		return 0, err
	}
	scores, err := model.Check(test)
	return scores.LL, err
}
