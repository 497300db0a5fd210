// Package study reproduces the papers' experiments: their protocols, and a
// runner that resumes, shards and records them.
package study

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/compute"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/train"
)

// Study is a grid of data sets, methods and trials.
type Study struct {
	Name     string
	Datasets []string
	Optional []string     // Those of the Datasets that run only when a request names them.
	Methods  []string     // In the order of the paper's tables.
	Trials   int          // Of each method on each data set, unless a request says otherwise.
	Budget   train.Budget // Unless a request says otherwise; empty means Paper.
	Columns  []string     // The values that each trial records, beside the runner's own.

	// labels holds the names that the paper's tables give the methods.
	labels map[string]string
	// work estimates one model's training under a budget. Nil means long work on a small model.
	work func(train.Budget) backend.Work
	// load prepares one data set.
	load loader
}

type loader func(ctx context.Context, dataset string, c conditions) (task, error)

// conditions are what every cell of a run shares.
type conditions struct {
	Protocol Protocol
	Budget   train.Budget
	Store    dataset.Store
	Out      string // The folder of the results, where a trial may keep files of its own.
}

// task is one data set, loaded.
type task struct {
	Checksum string // Of the data's bytes; empty for generated data.
	Cell     func(method string) (cell, error)
}

// cell is one method on one data set.
type cell struct {
	// Settings holds all that shapes the results. Runs whose Settings differ as
	// JSON are never mixed.
	Settings any
	// Open compiles what the cell's trials share.
	Open func(compute.Backend) (trialRunner, error)
}

// trialRunner runs the trials of a cell.
type trialRunner interface {
	// Run returns the values of the study's Columns. An error that wraps
	// train.ErrDiverged is recorded as the trial's result.
	Run(ctx context.Context, trial int) (map[string]string, error)
	Close()
}

// Studies lists the studies.
func Studies() []Study { return []Study{toyStudy(), uciStudy(), vaeStudy(), vgpStudy()} }

// Label is what the paper's tables call a method.
func (s Study) Label(method string) string {
	if label, ok := s.labels[method]; ok {
		return label
	}
	return method
}

func named(name string) (Study, error) {
	var names []string
	for _, s := range Studies() {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Study{}, fmt.Errorf("unknown study %q; the studies are %s", name, strings.Join(names, ", "))
}

// usualDatasets are those that run when a request names none.
func (s Study) usualDatasets() []string {
	isOptional := func(name string) bool { return slices.Contains(s.Optional, name) }
	return slices.DeleteFunc(slices.Clone(s.Datasets), isOptional)
}

// trialSeed starts every random stream of a trial, so that all methods share its
// data and split. The formula is the authors'.
func trialSeed(trial int) uint64 { return 1234 * uint64(trial+1) }
