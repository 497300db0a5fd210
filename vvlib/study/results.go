package study

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"
)

// Results are the trials of one study under one protocol and budget.
type Results struct {
	Study    Study
	Protocol Protocol
	Budget   Budget
	Trials   []Trial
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
	results := &Results{Study: s, folders: []fs.FS{own}}
	var runs runsFile
	name := path.Join(folder, s.runsFile())
	content, err := fs.ReadFile(files, name)
	if err == nil {
		if err = json.Unmarshal(content, &runs); err == nil && runs.Format != resultsFormat {
			err = fmt.Errorf("it has format %d, and this release reads format %d", runs.Format, resultsFormat)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	var trials []Trial
	name = path.Join(folder, s.trialsFile())
	if content, err = fs.ReadFile(files, name); err == nil {
		trials, err = ReadTrials(bytes.NewReader(content), name)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return results, results.add(runs.Runs, trials)
}

// add merges runs and trials, and refuses any that were made with other settings.
// Of two copies of a trial it keeps the first.
func (r *Results) add(runs []RunRecord, trials []Trial) error {
	for _, run := range runs {
		if err := r.adopt(run.Request.Protocol, run.Request.Budget); err != nil {
			return err
		}
	}
	all, kept := slices.Concat(r.Trials, trials), []Trial{}
	seen, settings := map[Key]bool{}, cellSettings{}
	for _, t := range all {
		if !slices.Contains(r.Study.Datasets, t.Dataset) || !slices.Contains(r.Study.Methods, t.Method) {
			return fmt.Errorf("the %s study has no method %q on data set %q", r.Study.Name, t.Method, t.Dataset)
		}
		if err := cmp.Or(r.adopt(Protocol(t.Values["protocol"]), Budget(t.Values["budget"])), settings.agree(t.Key, t.Values["settings"])); err != nil {
			return err
		}
		if !seen[t.Key] {
			seen[t.Key], kept = true, append(kept, t)
		}
	}
	slices.SortFunc(kept, func(a, b Trial) int {
		return cmp.Or(
			slices.Index(r.Study.Datasets, a.Dataset)-slices.Index(r.Study.Datasets, b.Dataset),
			slices.Index(r.Study.Methods, a.Method)-slices.Index(r.Study.Methods, b.Method),
			a.Trial-b.Trial)
	})
	r.Trials, r.Runs = kept, append(r.Runs, runs...)
	return nil
}

func (r *Results) adopt(protocol Protocol, budget Budget) error {
	r.Protocol, r.Budget = cmp.Or(r.Protocol, protocol), cmp.Or(r.Budget, budget)
	if protocol != r.Protocol || budget != r.Budget {
		return fmt.Errorf("results of protocol %q and budget %q cannot be mixed with those of protocol %q and budget %q",
			protocol, budget, r.Protocol, r.Budget)
	}
	return nil
}

// cellSettings remembers the fingerprint of each cell.
type cellSettings map[[2]string]string

func (c cellSettings) agree(key Key, fingerprint string) error {
	cell := [2]string{key.Dataset, key.Method}
	if known, ok := c[cell]; ok && known != fingerprint {
		return fmt.Errorf("results of %s on %s that were made with different settings or data cannot be mixed", key.Method, key.Dataset)
	}
	c[cell] = fingerprint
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
				seen[key], missing = true, append(missing, key)
			}
		}
	}
	return missing
}

// Collection holds results that must not be pooled with each other.
type Collection []*Results

// Read adds all results at or below the root of files, which errors call source.
// Shards of one study, protocol and budget are merged.
func (c *Collection) Read(files fs.FS, source string) error {
	found := false
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		for _, s := range Studies() {
			if err == nil && path.Base(name) == s.runsFile() {
				found, err = true, c.merge(s, files, path.Dir(name))
			}
		}
		return err
	})
	if err == nil && !found {
		err = errors.New("it holds no results of `vv reproduce`")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}

func (c *Collection) merge(s Study, files fs.FS, folder string) error {
	results, err := s.read(files, folder)
	if err != nil {
		return err
	}
	for _, known := range *c {
		if known.Study.Name == s.Name && known.Protocol == results.Protocol && known.Budget == results.Budget {
			known.folders = append(known.folders, results.folders...)
			return known.add(results.Runs, results.Trials)
		}
	}
	*c = append(*c, results)
	return nil
}

// Find returns the first results of a study under a protocol, or nil.
func (c Collection) Find(study string, protocol Protocol) *Results {
	for _, r := range c {
		if r.Study.Name == study && r.Protocol == protocol {
			return r
		}
	}
	return nil
}
