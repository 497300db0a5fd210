package study

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/vae"
)

const (
	// A VAE trial keeps five test images of each of the ten classes.
	shownClasses, shownPerClass = 10, 5
	// sampledImages is how many new images a trial of the VGP study keeps.
	sampledImages = 12
	// largestSheet is a limit on the pixels of a sheet that is read, far above those of DRAW's 64 glimpses.
	largestSheet = 1 << 22
)

// Strip reads up to five images of each class from a VAE trial. They are the same test images
// for every method, in class order, and their prediction is clamped to [0, 1].
func (r *Results) Strip(key Key, perClass int) (data images.Set, p vae.Prediction, err error) {
	rows, err := r.readSheet(key, shownClasses*shownPerClass)
	if err != nil {
		return data, p, err
	}
	parts := []*images.Set{&data, &p.Mean, &p.Std, &p.Sample}
	if len(rows) != len(parts) {
		return data, p, r.damagedSheet(key)
	}
	var shown []int
	for i := range shownClasses * shownPerClass {
		if i%shownPerClass < perClass {
			shown = append(shown, i)
		}
	}
	for i, part := range parts {
		*part = rows[i].Subset(shown)
	}
	return data, p, nil
}

// Samples reads the images of a VGP trial, at each stage of their making.
func (r *Results) Samples(key Key) ([]images.Set, error) { return r.readSheet(key, sampledImages) }

func sheetFile(study string, key Key) string {
	return path.Join(study+"_images", fmt.Sprintf("%s_%s_%d.png", key.Dataset, key.Method, key.Trial))
}

func (r *Results) damagedSheet(key Key) error {
	return fmt.Errorf("%s is damaged", sheetFile(r.Study.Name, key))
}

// writeSheet stores rows of square grey images as one PNG.
func writeSheet(file string, rows ...images.Set) error {
	side := rows[0].Width
	sheet := image.NewGray(image.Rect(0, 0, rows[0].Len()*side, len(rows)*side))
	for y, row := range rows {
		for x := range row.Len() {
			picture := row.Image(x)
			draw.Draw(sheet, picture.Rect.Add(image.Pt(x, y).Mul(side)), picture, image.Point{}, draw.Src)
		}
	}
	if err := atomicfile.MkdirAll(filepath.Dir(file)); err != nil {
		return err
	}
	return atomicfile.Write(file, func(w io.Writer) error { return png.Encode(w, sheet) })
}

// readSheet undoes writeSheet, for rows of that many images.
func (r *Results) readSheet(key Key, columns int) (rows []images.Set, err error) {
	var content []byte
	for _, folder := range r.folders {
		content, err = fs.ReadFile(folder, sheetFile(r.Study.Name, key))
		if err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	sheet := decodeSheet(content)
	if sheet == nil {
		return nil, r.damagedSheet(key)
	}
	side := sheet.Rect.Dx() / columns
	if side == 0 || sheet.Rect.Dy() < side {
		return nil, r.damagedSheet(key)
	}
	for top := 0; top+side <= sheet.Rect.Dy(); top += side {
		row := images.New(images.Size{Height: side, Width: side, Channels: 1}, columns)
		for i := range columns {
			for p := range row.Values() {
				row.At(i)[p] = float32(sheet.GrayAt(i*side+p%side, top+p/side).Y) / 255
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// decodeSheet returns nil for anything but a grey PNG of a sheet's size.
func decodeSheet(content []byte) *image.Gray {
	config, err := png.DecodeConfig(bytes.NewReader(content))
	if err != nil || config.Width*config.Height >= largestSheet {
		return nil
	}
	decoded, _ := png.Decode(bytes.NewReader(content))
	sheet, _ := decoded.(*image.Gray)
	return sheet
}
