package vae

import (
	"context"
	"encoding/csv"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/internal/spreadsheet"
)

// WriteScores writes CSV with each image's name, or number from 1, and its Score.
func (m *Model) WriteScores(ctx context.Context, to io.Writer, set images.Set) error {
	scores, err := m.Score(ctx, set)
	if err != nil {
		return err
	}
	rows := [][]string{{"image", "ll"}}
	for i, score := range scores {
		rows = append(rows, []string{spreadsheet.Text(set.Name(i)), numtext.Format(score)})
	}
	return csv.NewWriter(to).WriteAll(rows)
}

// Strip lays out the first n images as the paper's grids do. data may be empty.
func (p Prediction) Strip(title string, data images.Set, n int) figure.Strip {
	strip := figure.Strip{Title: title}
	if data.Len() > 0 {
		strip = strip.With("data", data.First(n))
	}
	return strip.With("mean", p.Mean.First(n)).With("std", p.Std.First(n)).With("sample", p.Sample.First(n))
}

// gridFile has the first few images of a prediction.
const gridFile, gridImages = "grid.png", 12

// arrays are the prediction's parts, by the names of their files.
func (p Prediction) arrays() map[string]images.Set {
	return map[string]images.Set{"mean.npy": p.Mean, "std.npy": p.Std, "sample.npy": p.Sample}
}

// Files lists the names that WriteFolder writes.
func (p Prediction) Files() []string { return append(slices.Sorted(maps.Keys(p.arrays())), gridFile) }

// WriteFolder writes the prediction as NumPy arrays, and draws its first twelve
// images below the data, which may be empty.
func (p Prediction) WriteFolder(folder string, data images.Set) error {
	grid, err := figure.ImageGrid("", figure.Natural, p.Strip("", data, gridImages)).PNG()
	if err != nil {
		return err
	}
	if err := atomicfile.MkdirAll(folder); err != nil {
		return err
	}
	for name, set := range p.arrays() {
		if err := atomicfile.Write(filepath.Join(folder, name), set.WriteNPY); err != nil {
			return err
		}
	}
	return atomicfile.WriteBytes(filepath.Join(folder, gridFile), grid)
}
