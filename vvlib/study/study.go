// Package study reproduces the papers' experiments: their protocols, and a
// runner that resumes, shards and records them.
package study

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/train"
)

// Protocol is how data are split and results are read off.
type Protocol string

// The protocols.
const (
	// Corrected stops on rows held out from training, and has none of Published's flaws.
	Corrected Protocol = "corrected"
	// Published does what the authors' code did, so that its numbers can be checked.
	Published Protocol = "published"
)

// Budget is how long each model may train.
type Budget = train.Budget

// The budgets.
const (
	Quick  = train.Quick
	Laptop = train.Laptop
	Paper  = train.Paper
)

// Study is a grid of data sets, methods and trials.
type Study struct {
	Name     string
	Datasets []string
	// Optional are those of the Datasets that only run when they are named.
	Optional []string
	Methods  []string
	Trials   int
	Budget   Budget // The default; empty means Paper.
	// Columns are the values that each trial records, beside the runner's own.
	Columns []string
	// Load prepares one data set.
	Load func(ctx context.Context, dataset string, s Setting) (Task, error)
}

// Setting is what every cell of a run shares.
type Setting struct {
	Protocol Protocol
	Budget   Budget
	Store    dataset.Store
	Out      string // The folder of the results, where a trial may keep files of its own.
}

// Task is one data set, loaded.
type Task struct {
	Checksum string // Of the data's bytes; empty for generated data.
	Cell     func(method string) (Cell, error)
}

// Cell is one method on one data set.
type Cell struct {
	// Settings holds all that shapes the results. Runs whose Settings differ as
	// JSON are never mixed.
	Settings any
	// Open compiles what the cell's trials share.
	Open func(compute.Backend) (Runner, error)
}

// Runner runs the trials of a cell.
type Runner interface {
	// Run returns the values of the study's Columns. An error that wraps
	// train.ErrDiverged is recorded as the trial's result.
	Run(ctx context.Context, trial int) (map[string]string, error)
	Close()
}

// Studies lists the studies.
func Studies() []Study { return []Study{toyStudy(), uciStudy(), vaeStudy(), vgpStudy()} }

// Named finds a study.
func Named(name string) (Study, error) {
	var names []string
	for _, s := range Studies() {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Study{}, fmt.Errorf("unknown study %q; the studies are %s", name, strings.Join(names, ", "))
}

// trialSeed starts every random stream of a trial, so that all methods share its data and split.
func trialSeed(trial int) uint64 { return 1234 * uint64(trial+1) }

// choose returns the wanted names in the order of all, or all if none is wanted.
func choose(kind string, all, wanted []string) ([]string, error) {
	for _, name := range wanted {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("unknown %s %q; choose from %s", kind, name, strings.Join(all, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, name)
	}), nil
}
