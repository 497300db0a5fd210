package vae

import (
	"context"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"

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
	rows := []figure.ImageRow{
		{Label: "data", Images: data.First(n)},
		{Label: "mean", Images: p.Mean.First(n)},
		{Label: "std", Images: p.Std.First(n)},
		{Label: "sample", Images: p.Sample.First(n)},
	}
	if data.Len() == 0 {
		rows = rows[1:]
	}
	return figure.Strip{Title: title, Rows: rows}
}

// PredictionFiles are the names that WriteFolder writes.
var PredictionFiles = []string{"mean.npy", "std.npy", "sample.npy", "grid.png"}

// WriteFolder writes the prediction as NumPy arrays, and draws its first twelve
// images below the data, which may be empty.
func (p Prediction) WriteFolder(folder string, data images.Set) error {
	grid, err := figure.ImageGrid("", figure.Natural, p.Strip("", data, 12)).PNG()
	if err == nil {
		err = os.MkdirAll(folder, 0o777)
	}
	for i, set := range []images.Set{p.Mean, p.Std, p.Sample} {
		if err == nil {
			err = atomicfile.Write(filepath.Join(folder, PredictionFiles[i]), set.WriteNPY)
		}
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(folder, PredictionFiles[3]), grid)
}
