package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxTrials is far above any real study, and keeps the grid small enough to list.
const maxTrials = 10_000

// Request selects part of a study. Zero fields mean all of it, under the
// corrected protocol and the study's own budget.
type Request struct {
	Datasets []string `json:"datasets"`
	Methods  []string `json:"methods"`
	Trials   int      `json:"trials"`
	Protocol Protocol `json:"protocol"`
	Budget   Budget   `json:"budget"`
	// Shard, from 1, and Shards split the trials among several runs.
	Shard  int `json:"shard"`
	Shards int `json:"shards"`
}

func (r Request) resolve(s Study) (Request, error) {
	r.Trials, r.Protocol, r.Budget = cmp.Or(r.Trials, s.Trials), cmp.Or(r.Protocol, Corrected), cmp.Or(r.Budget, s.Budget, Paper)
	if r.Shards == 0 && r.Shard == 0 {
		r.Shard, r.Shards = 1, 1
	}
	if len(r.Datasets) == 0 {
		r.Datasets = s.usualDatasets()
	}
	var err error
	if r.Datasets, err = choose("data set", s.Datasets, r.Datasets); err != nil {
		return r, err
	}
	if r.Methods, err = choose("method", s.Methods, r.Methods); err != nil {
		return r, err
	}
	if _, err = choose("protocol", []string{string(Corrected), string(Published)}, []string{string(r.Protocol)}); err != nil {
		return r, err
	}
	if _, err = choose("budget", []string{string(Quick), string(Laptop), string(Paper)}, []string{string(r.Budget)}); err != nil {
		return r, err
	}
	if r.Trials < 1 || r.Trials > maxTrials {
		return r, fmt.Errorf("the number of trials must be from 1 to %d, not %d", maxTrials, r.Trials)
	}
	if r.Shard < 1 || r.Shard > r.Shards {
		return r, fmt.Errorf("there is no shard %d/%d; shards count from 1", r.Shard, r.Shards)
	}
	return r, nil
}

func (s Study) usualDatasets() []string {
	return slices.DeleteFunc(slices.Clone(s.Datasets), func(name string) bool { return slices.Contains(s.Optional, name) })
}

// keys lists the trials of all shards.
func (r Request) keys() []Key {
	var keys []Key
	for _, dataset := range r.Datasets {
		for _, method := range r.Methods {
			for trial := range r.Trials {
				keys = append(keys, Key{dataset, method, trial})
			}
		}
	}
	return keys
}

// command is the command line that makes the request, less its folder.
func (r Request) command(s Study) string {
	line := fmt.Sprintf("vv reproduce %s --protocol %s --budget %s --trials %d", s.Name, r.Protocol, r.Budget, r.Trials)
	if !slices.Equal(r.Datasets, s.usualDatasets()) {
		line += " --datasets " + strings.Join(r.Datasets, ",")
	}
	if len(r.Methods) < len(s.Methods) {
		line += " --methods " + strings.Join(r.Methods, ",")
	}
	if r.Shards > 1 {
		line += fmt.Sprintf(" --shard %d/%d", r.Shard, r.Shards)
	}
	return line
}
