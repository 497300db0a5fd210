// Command posteriors fits Bayesian models whose posteriors are known, and prints a line of JSON for each fit:
// its time, its verdict and the summary of its draws. compare.py scores them beside NumPyro's.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vv/vv/vvlib/infer"
)

// draws is how many are summarised, as from four of NumPyro's chains.
const draws = 4000

var families = map[string]infer.Family{
	"default": nil, "mean-field": infer.MeanField{}, "full-rank": infer.FullRank{}, "mixture": infer.Mixture{},
	"flow": infer.Flow{}, "hamiltonian": infer.Hamiltonian{Steps: 2}, "vgp": infer.VGP{},
}

// result is one line of the output.
type result struct {
	Seconds float64
	Fit     string
	ParetoK float64
	Trusted bool
	Summary []infer.Summary
}

func main() {
	folder := flag.String("data", filepath.Join(os.Getenv("VV_DATA"), "posteriors"), "the folder of the models' data")
	name := flag.String("posterior", "eight-schools", "the model")
	familyName := flag.String("family", "default", "the family")
	var options infer.Options
	flag.Uint64Var(&options.Seed, "seed", 0, "the seed")
	flag.IntVar(&options.Steps, "steps", 0, "a family's steps")
	flag.IntVar(&options.Batch, "batch", 0, "a family's batch")
	flag.Parse()

	family, known := families[*familyName]
	i := slices.IndexFunc(posteriors, func(p posterior) bool { return p.name == *name })
	if !known || i < 0 {
		log.Fatalf("there is no posterior %q or no family %q", *name, *familyName)
	}
	options.Family = family
	r, err := posteriors[i].run(context.Background(), *folder, options)
	if err != nil {
		log.Fatal(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(r); err != nil {
		log.Fatal(err)
	}
}

// run times all that follows the reading of the data: compiling, fitting, checking and drawing.
func (p posterior) run(ctx context.Context, folder string, options infer.Options) (result, error) {
	content, err := os.ReadFile(filepath.Join(folder, p.source+".json"))
	if err != nil {
		return result{}, err
	}
	var d data
	if err := json.Unmarshal(content, &d); err != nil {
		return result{}, fmt.Errorf("%s.json: %w", p.source, err)
	}

	start := time.Now()
	fit, err := infer.FitModel(ctx, func(m *infer.Model) { p.define(m, d) }, options)
	if err != nil {
		return result{}, err
	}
	drawn, err := fit.Draws(ctx, draws, options.Seed)
	if err != nil {
		return result{}, err
	}
	verdict := fit.Verdict()
	return result{time.Since(start).Seconds(), fit.String(), verdict.ParetoK, verdict.Trusted(), drawn.Summary()}, nil
}
