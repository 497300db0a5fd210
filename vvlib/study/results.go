package study

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/vv/vv/vvlib/train"
)

// Results are the trials of one study under one protocol and budget.
type Results struct {
	Study    Study
	Protocol Protocol
	Budget   train.Budget
	Trials   []Trial // In the study's order of data sets, then of methods.
	Runs     []RunRecord

	folders []fs.FS // Where the trials keep their own files.
}

// RunRecord says where some of the trials came from.
type RunRecord struct {
	Command string    `json:"command"`
	Request Request   `json:"request"`
	Backend string    `json:"backend"`
	Machine string    `json:"machine"`
	Started time.Time `json:"started"`
	// Data holds the SHA-256 of each data set's bytes.
	Data map[string]string `json:"data,omitempty"`
}

// resultsFormat versions a folder of results.
const resultsFormat = 1

type runsFile struct {
	Format int         `json:"format"`
	Runs   []RunRecord `json:"runs"`
}

func (s Study) trialsFile() string { return s.Name + "_trials.csv" }
func (s Study) runsFile() string   { return s.Name + "_runs.json" }

// read loads the study's files from one folder, where they need not exist yet.
func (s Study) read(files fs.FS, folder string) (*Results, error) {
	own, err := fs.Sub(files, folder)
	if err != nil {
		return nil, err
	}
	runs, err := readRuns(files, path.Join(folder, s.runsFile()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	trials, err := readTrials(files, path.Join(folder, s.trialsFile()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	results := &Results{Study: s, folders: []fs.FS{own}}
	return results, results.add(runs, trials)
}

func readRuns(files fs.FS, name string) ([]RunRecord, error) {
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var file runsFile
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if file.Format != resultsFormat {
		return nil, fmt.Errorf("%s: it has format %d, and this release reads format %d", name, file.Format, resultsFormat)
	}
	return file.Runs, nil
}

// admit adds a run that is about to start, if its cells have the settings of the trials so far.
func (r *Results) admit(run RunRecord, planned fingerprints) error {
	if err := r.add([]RunRecord{run}, nil); err != nil {
		return err
	}
	for _, t := range r.Trials {
		if err := planned.check(t); err != nil {
			return err
		}
	}
	return nil
}

// add merges runs and trials, and refuses any that were made with other settings.
// Of two copies of a trial it keeps the first.
func (r *Results) add(runs []RunRecord, trials []Trial) error {
	for _, run := range runs {
		if err := r.adopt(run.Request.Protocol, run.Request.Budget); err != nil {
			return err
		}
	}
	var kept []Trial
	seen := map[Key]bool{}
	known := fingerprints{}
	for _, t := range slices.Concat(r.Trials, trials) {
		if !slices.Contains(r.Study.Datasets, t.Dataset) || !slices.Contains(r.Study.Methods, t.Method) {
			return fmt.Errorf("the %s study has no method %q on data set %q", r.Study.Name, t.Method, t.Dataset)
		}
		if err := r.adopt(Protocol(t.Values["protocol"]), train.Budget(t.Values["budget"])); err != nil {
			return err
		}
		if err := known.check(t); err != nil {
			return err
		}
		known[t.cellKey()] = t.Values["settings"]
		if !seen[t.Key] {
			seen[t.Key] = true
			kept = append(kept, t)
		}
	}
	slices.SortFunc(kept, r.Study.compareTrials)
	r.Trials = kept
	r.Runs = append(r.Runs, runs...)
	return nil
}

func (s Study) compareTrials(a, b Trial) int {
	return cmp.Or(
		cmp.Compare(slices.Index(s.Datasets, a.Dataset), slices.Index(s.Datasets, b.Dataset)),
		cmp.Compare(slices.Index(s.Methods, a.Method), slices.Index(s.Methods, b.Method)),
		cmp.Compare(a.Trial, b.Trial),
	)
}

// adopt takes the first protocol and budget that it is given, and refuses others after that.
func (r *Results) adopt(protocol Protocol, budget train.Budget) error {
	r.Protocol = cmp.Or(r.Protocol, protocol)
	r.Budget = cmp.Or(r.Budget, budget)
	if protocol != r.Protocol || budget != r.Budget {
		return fmt.Errorf("results of protocol %q and budget %q cannot be mixed with those of protocol %q and budget %q",
			protocol, budget, r.Protocol, r.Budget)
	}
	return nil
}

// fingerprints holds the fingerprint of each cell.
type fingerprints map[cellKey]string

// check refuses a trial whose cell is known by another fingerprint.
func (f fingerprints) check(t Trial) error {
	if known, ok := f[t.cellKey()]; ok && known != t.Values["settings"] {
		return fmt.Errorf("results of %s on %s that were made with different settings or data cannot be mixed",
			t.Method, t.Dataset)
	}
	return nil
}

// Missing lists the trials that some run asked for and no run has recorded.
func (r *Results) Missing() []Key {
	seen := map[Key]bool{}
	for _, t := range r.Trials {
		seen[t.Key] = true
	}
	var missing []Key
	for _, run := range r.Runs {
		for _, key := range run.Request.keys() {
			if !seen[key] {
				seen[key] = true
				missing = append(missing, key)
			}
		}
	}
	return missing
}

// Gaps says in words which trials diverged and which are missing. It is empty if none are.
func (r *Results) Gaps() (diverged, missing string) {
	var keys []Key
	for _, t := range r.Trials {
		if t.Diverged() {
			keys = append(keys, t.Key)
		}
	}
	return describeTrials(keys), describeTrials(r.Missing())
}
