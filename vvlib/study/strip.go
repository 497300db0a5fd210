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
	stripImages   = 10 * ShownPerClass
)

// Strip is what a VAE trial keeps for the paper's grids: the same test images
// for every method, in class order, and their prediction, clamped to [0, 1].
type Strip struct {
	Data images.Set
	vae.Prediction
}

func (s *Strip) rows() []*images.Set { return []*images.Set{&s.Data, &s.Mean, &s.Std, &s.Sample} }

func stripFile(key Key) string {
	return path.Join("vae_images", fmt.Sprintf("%s_%s_%d.png", key.Dataset, key.Method, key.Trial))
}

func writeStrip(folder string, key Key, s Strip) error {
	size := s.Data.Size
	sheet := image.NewGray(image.Rect(0, 0, stripImages*size.Width, len(s.rows())*size.Height))
	for y, row := range s.rows() {
		for x := range row.Len() {
			picture := row.Image(x)
			draw.Draw(sheet, picture.Rect.Add(image.Pt(x*size.Width, y*size.Height)), picture, image.Point{}, draw.Src)
		}
	}
	file := filepath.Join(folder, stripFile(key))
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(file, func(w io.Writer) error { return png.Encode(w, sheet) })
}

// Strip reads the images of a VAE trial.
func (r *Results) Strip(key Key) (s Strip, err error) {
	var content []byte
	for _, folder := range r.folders {
		if content, err = fs.ReadFile(folder, stripFile(key)); err == nil {
			break
		}
	}
	if err != nil {
		return s, err
	}
	var decoded image.Image
	if config, err := png.DecodeConfig(bytes.NewReader(content)); err == nil && config.Width*config.Height < 1<<22 {
		decoded, _ = png.Decode(bytes.NewReader(content))
	}
	sheet, ok := decoded.(*image.Gray)
	if !ok {
		return s, fmt.Errorf("%s is damaged", stripFile(key))
	}
	size := images.Size{Height: sheet.Rect.Dy() / len(s.rows()), Width: sheet.Rect.Dx() / stripImages, Channels: 1}
	for y, row := range s.rows() {
		*row = images.New(size, stripImages)
		for i := range row.Pixels {
			x, p := i/size.Values(), i%size.Values()
			row.Pixels[i] = float32(sheet.GrayAt(x*size.Width+p%size.Width, y*size.Height+p/size.Width).Y) / 255
		}
	}
	return s, nil
}
