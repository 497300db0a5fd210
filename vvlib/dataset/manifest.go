// Package dataset finds, fetches and loads the papers' data sets.
package dataset

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vv/vv/data"
)

// Set is an entry of data/manifest.json.
type Set struct {
	Name    string `json:"name"`
	Credit  string `json:"credit"`
	Licence string `json:"licence"`
	Rows    int    `json:"rows"`
	// A table has Inputs columns and then Targets columns; images have neither.
	Inputs  int `json:"inputs"`
	Targets int `json:"targets"`
	// PublishedInputs are the columns, from 0, that the authors' code used as
	// inputs, where it left a target among them.
	PublishedInputs []int `json:"published_inputs"`
	// Embedded names the copy inside the program, which is used in place of Files.
	Embedded string     `json:"embedded"`
	Files    []dataFile `json:"files"`
}

// dataFile is one file of a set.
type dataFile struct {
	Path string `json:"path"` // Below a data folder.
	// SHA256 is empty where upstream's is unknown. Such a table is checked by its shape.
	SHA256 string `json:"sha256"`
	// CopiesDiffer accepts a table from the user's folder by its shape alone.
	CopiesDiffer bool `json:"copies_differ"`
	// Compress stores the download gzipped. SHA256 is that of the download.
	Compress bool      `json:"compress"`
	Sources  []address `json:"sources"`
}

// address is an address of a file, or of a zip archive that has it as Member.
type address struct {
	URL    string `json:"url"`
	Member string `json:"member"`
}

var manifest = sync.OnceValue(func() []Set {
	var sets []Set
	text, err := data.Files.ReadFile("manifest.json")
	if err == nil {
		err = json.Unmarshal(text, &sets)
	}
	if err != nil {
		panic(err) // The manifest is part of the program.
	}
	return sets
})

// IsTable tells the regression sets from the images.
func (s Set) IsTable() bool { return s.Targets > 0 }

// Sets lists the data sets: the ten tables, then the images.
func (Store) Sets() []Set { return slices.Clone(manifest()) }

// Named finds a set, in any letter case.
func (Store) Named(name string) (Set, error) {
	var names []string
	for _, s := range manifest() {
		if strings.EqualFold(s.Name, name) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Set{}, fmt.Errorf("unknown data set %q; the sets are %s", name, strings.Join(names, ", "))
}
