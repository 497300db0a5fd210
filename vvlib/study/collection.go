package study

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/vv/vv/data"
	"github.com/vv/vv/vvlib/train"
)

// Collection holds results that must not be pooled with each other.
type Collection []*Results

// Recorded returns the project's own runs, which are built into the program.
func Recorded() (Collection, error) {
	files, err := fs.Sub(data.Files, "results")
	if err != nil {
		return nil, err
	}
	var c Collection
	err = c.Read(files, "the recorded results")
	return c, err
}

// Read adds all results at or below the root of files, which errors call source.
// Shards of one study, protocol and budget are merged.
func (c *Collection) Read(files fs.FS, source string) error {
	byRunsFile := map[string]Study{}
	for _, s := range Studies() {
		byRunsFile[s.runsFile()] = s
	}
	found := false
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		s, isRunsFile := byRunsFile[path.Base(name)]
		if err != nil || !isRunsFile {
			return err
		}
		found = true
		return c.merge(s, files, path.Dir(name))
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

// Find returns the results of a study under a protocol, or nil. It takes the first of
// the budgets that has any, or with no budgets the first such results in the collection.
func (c Collection) Find(study string, protocol Protocol, budgets ...train.Budget) *Results {
	if len(budgets) == 0 {
		budgets = []train.Budget{""}
	}
	for _, budget := range budgets {
		for _, r := range c {
			if r.Study.Name == study && r.Protocol == protocol && (budget == "" || r.Budget == budget) {
				return r
			}
		}
	}
	return nil
}
