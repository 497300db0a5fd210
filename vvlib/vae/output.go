package vae

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/internal/spreadsheet"
)

// WriteScores writes CSV with each image's name, or number from 1, and its Score as ll. A model that has
// an anomaly score adds the anomaly and p_value of Anomalies, and for an odd image a sign of what is odd.
func (m *Model) WriteScores(ctx context.Context, to io.Writer, set images.Set) error {
	scores, err := m.Score(ctx, set)
	if err != nil {
		return err
	}
	if m.description.Usual == nil {
		return writeByImage(to, set, []string{"ll"}, func(i int) []string { return []string{numtext.Format(scores[i])} })
	}
	found, err := m.anomalies(ctx, set)
	if err != nil {
		return err
	}
	return writeByImage(to, set, []string{"ll", "anomaly", "p_value", "sign"}, func(i int) []string {
		a := found[i]
		return []string{numtext.Format(scores[i]), numtext.Format(a.score), numtext.Format(a.pValue), a.sign}
	})
}

// WriteCodes writes CSV with each image's name, or number from 1, and the code that Encode gives, as z1, z2 and so on.
func (m *Model) WriteCodes(ctx context.Context, to io.Writer, set images.Set) error {
	codes, err := m.Encode(ctx, set)
	if err != nil {
		return err
	}
	var header []string
	for j := range m.description.Settings.Latent {
		header = append(header, fmt.Sprint("z", j+1))
	}
	return writeByImage(to, set, header, func(i int) []string { return xslices.Map(codes.RawRowView(i), numtext.Format) })
}

func writeByImage(to io.Writer, set images.Set, header []string, cells func(i int) []string) error {
	rows := [][]string{append([]string{"image"}, header...)}
	for i := range set.Len() {
		rows = append(rows, append([]string{spreadsheet.Text(set.Name(i))}, cells(i)...))
	}
	return csv.NewWriter(to).WriteAll(rows)
}

// Strip lays out the first n images as the paper's grids do. data may be empty.
func (p Prediction) Strip(title string, data images.Set, n int) figure.Strip {
	strip := figure.Strip{Title: title}
	if data.Len() > 0 {
		strip = strip.With("data", data.First(n))
	}
	return strip.With("mean", p.Mean.First(n)).WithStd("std", p.Std.First(n)).With("sample", p.Sample.First(n))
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
