package study

import (
	"io/fs"

	"github.com/vv/vv/data"
)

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
