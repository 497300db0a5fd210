package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/train"
)

// Protocol is how data are split and results are read off.
type Protocol string

// The protocols and budgets that a Request may name.
const (
	// Corrected stops on rows held out from training, and has none of Published's flaws.
	Corrected Protocol = "corrected"
	// Published does what the authors' code did, so that its numbers can be checked.
	Published Protocol = "published"

	// Quick takes seconds, and only shows that the machinery works.
	Quick = train.Quick
	// Laptop takes minutes for a model of images, and is Paper for regression.
	Laptop = train.Laptop
	// Long aims for the published figures on a CPU, and is Paper for regression.
	Long = train.Long
	// Paper trains for as long as the authors did.
	Paper = train.Paper
)

var (
	protocols = []Protocol{Corrected, Published}
	budgets   = []train.Budget{Quick, Laptop, Long, Paper}
)

// maxTrials is far above any real study, and keeps the grid small enough to list.
const maxTrials = 10_000

// Request selects part of a study. The zero Request asks for all of it.
type Request struct {
	Datasets []string     `json:"datasets"` // Empty means all but the study's optional ones.
	Methods  []string     `json:"methods"`  // Empty means all.
	Trials   int          `json:"trials"`   // Of each method on each data set; 0 means the study's own number.
	Protocol Protocol     `json:"protocol"` // Empty means Corrected.
	Budget   train.Budget `json:"budget"`   // How long each model may train; empty means the study's own.
	// Shard and Shards split the trials among several runs: this one takes every
	// Shards-th trial, from the Shard-th on, counting from 1. Zeros mean all trials.
	Shard  int `json:"shard"`
	Shards int `json:"shards"`
}

// withDefaults fills in the zero fields.
func (r Request) withDefaults(s Study) Request {
	r.Trials = cmp.Or(r.Trials, s.Trials)
	r.Protocol = cmp.Or(r.Protocol, Corrected)
	r.Budget = cmp.Or(r.Budget, s.Budget, Paper)
	if r.Shards == 0 && r.Shard == 0 {
		r.Shard, r.Shards = 1, 1
	}
	if len(r.Datasets) == 0 {
		r.Datasets = s.usualDatasets()
	}
	if len(r.Methods) == 0 {
		r.Methods = s.Methods
	}
	return r
}

// resolve fills in the defaults, checks each field, and puts names in the study's order.
func (r Request) resolve(s Study) (Request, error) {
	r = r.withDefaults(s)
	err := cmp.Or(
		checkNames("data set", s.Datasets, r.Datasets...),
		checkNames("method", s.Methods, r.Methods...),
		checkNames("protocol", protocols, r.Protocol),
		checkNames("budget", budgets, r.Budget),
	)
	if err != nil {
		return r, err
	}
	if r.Trials < 1 || r.Trials > maxTrials {
		return r, fmt.Errorf("the number of trials must be from 1 to %d, not %d", maxTrials, r.Trials)
	}
	if r.Shard < 1 || r.Shard > r.Shards {
		return r, fmt.Errorf("there is no shard %d/%d; shards count from 1", r.Shard, r.Shards)
	}
	r.Datasets = inOrderOf(s.Datasets, r.Datasets)
	r.Methods = inOrderOf(s.Methods, r.Methods)
	return r, nil
}

// checkNames refuses the first wanted name that is not known.
func checkNames[Name ~string](kind string, known []Name, wanted ...Name) error {
	for _, name := range wanted {
		if slices.Contains(known, name) {
			continue
		}
		var choices []string
		for _, choice := range known {
			choices = append(choices, string(choice))
		}
		return fmt.Errorf("unknown %s %q; choose from %s", kind, name, strings.Join(choices, ", "))
	}
	return nil
}

func inOrderOf(all, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(wanted, name) })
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

// ownKeys lists the trials of this shard.
func (r Request) ownKeys() []Key {
	var own []Key
	for i, key := range r.keys() {
		if i%r.Shards == r.Shard-1 {
			own = append(own, key)
		}
	}
	return own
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
