package study

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/vae"
)

const (
	// ShownPerClass is how many test images of each of the ten classes a Strip holds.
	ShownPerClass = 5
	// SampledImages is how many new images a trial of the VGP study keeps.
	SampledImages = 12
)

// Strip is what a VAE trial keeps for the paper's grids: the same test images
// for every method, in class order, and their prediction, clamped to [0, 1].
type Strip struct {
	Data images.Set
	vae.Prediction
}

// Strip reads the images of a VAE trial.
func (r *Results) Strip(key Key) (Strip, error) {
	rows, err := r.readSheet(key, 10*ShownPerClass)
	if err == nil && len(rows) != 4 {
		err = fmt.Errorf("%s is damaged", sheetFile(r.Study.Name, key))
	}
	if err != nil {
		return Strip{}, err
	}
	return Strip{rows[0], vae.Prediction{Mean: rows[1], Std: rows[2], Sample: rows[3]}}, nil
}

// Samples reads the images of a VGP trial, at each stage of their making.
func (r *Results) Samples(key Key) ([]images.Set, error) { return r.readSheet(key, SampledImages) }

func sheetFile(study string, key Key) string {
	return path.Join(study+"_images", fmt.Sprintf("%s_%s_%d.png", key.Dataset, key.Method, key.Trial))
}

// writeSheet stores rows of square grey images as one PNG.
func writeSheet(file string, rows ...images.Set) error {
	side := rows[0].Width
	sheet := image.NewGray(image.Rect(0, 0, rows[0].Len()*side, len(rows)*side))
	for y, row := range rows {
		for x := range row.Len() {
			picture := row.Image(x)
			draw.Draw(sheet, picture.Rect.Add(image.Pt(x*side, y*side)), picture, image.Point{}, draw.Src)
		}
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(file, func(w io.Writer) error { return png.Encode(w, sheet) })
}

func (r *Results) readSheet(key Key, columns int) (rows []images.Set, err error) {
	var content []byte
	for _, folder := range r.folders {
		if content, err = fs.ReadFile(folder, sheetFile(r.Study.Name, key)); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	var decoded image.Image
	if config, err := png.DecodeConfig(bytes.NewReader(content)); err == nil && config.Width*config.Height < 1<<22 {
		decoded, _ = png.Decode(bytes.NewReader(content))
	}
	sheet, ok := decoded.(*image.Gray)
	if !ok || sheet.Rect.Dx() < columns || sheet.Rect.Dy() < sheet.Rect.Dx()/columns {
		return nil, fmt.Errorf("%s is damaged", sheetFile(r.Study.Name, key))
	}
	side := sheet.Rect.Dx() / columns
	for y := range sheet.Rect.Dy() / side {
		row := images.New(images.Size{Height: side, Width: side, Channels: 1}, columns)
		for i := range row.Pixels {
			x, p := i/(side*side), i%(side*side)
			row.Pixels[i] = float32(sheet.GrayAt(x*side+p%side, y*side+p/side).Y) / 255
		}
		rows = append(rows, row)
	}
	return rows, nil
}
