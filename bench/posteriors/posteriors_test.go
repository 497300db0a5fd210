package main

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/vv/vv/vvlib/infer"
)

func TestTheDefaultMatchesTheReferencePosteriors(t *testing.T) {
	if os.Getenv("VV_DATA") == "" {
		t.Skip("VV_DATA is not set, and the models' data are not part of the project")
	}
	file, err := os.Open("reference.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	references, err := csv.NewReader(file).ReadAll() // posterior, parameter, mean, std, …
	if err != nil {
		t.Fatal(err)
	}

	for _, p := range posteriors {
		own := slices.DeleteFunc(slices.Clone(references), func(row []string) bool { return row[0] != p.source })
		if len(own) == 0 {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			r, err := p.run(t.Context(), filepath.Join(os.Getenv("VV_DATA"), "posteriors"), infer.Options{})
			if err != nil {
				t.Fatal(err)
			}
			got := map[string]infer.Summary{}
			for _, s := range r.Summary {
				got[countedFromOne(s.Name)] = s
			}
			for _, row := range own {
				s := got[row[1]]
				mean, _ := strconv.ParseFloat(row[2], 64)
				std, _ := strconv.ParseFloat(row[3], 64)
				if !(math.Abs(s.Mean-mean) < 0.1*std && math.Abs(s.Std/std-1) < 0.15) {
					t.Errorf("%s is %g ± %g, and its reference %g ± %g", row[1], s.Mean, s.Std, mean, std)
				}
			}
		})
	}
}

// countedFromOne names an element as posteriordb does.
func countedFromOne(name string) string {
	return regexp.MustCompile(`\d+`).ReplaceAllStringFunc(name, func(digits string) string {
		index, _ := strconv.Atoi(digits)
		return strconv.Itoa(index + 1)
	})
}
