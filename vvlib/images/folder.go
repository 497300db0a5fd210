package images

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // Registers the decoder.
	_ "image/png"  // Registers the decoder.
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/internal/parallel"
)

func isPicture(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(name)))
}

// readFolder reads the pictures at or below a folder, in order of name, and passes over hidden files.
func readFolder(folder string) (Set, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && err == nil && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || !isPicture(name):
			return nil
		}
		names = append(names, name)
		return nil
	})
	if err != nil {
		return Set{}, err
	}
	if len(names) == 0 {
		return Set{}, fmt.Errorf("%s holds no PNG or JPEG files", folder)
	}
	all := Set{Source: folder}
	for block := range slices.Chunk(names, 128) {
		pictures := make([]Set, len(block))
		err := parallel.Chunks(len(block), 8, func(first, end int) (err error) {
			for i := first; i < end && err == nil; i++ {
				pictures[i], err = readPicture(filepath.Join(folder, block[i]))
			}
			return err
		})
		for i := 0; i < len(block) && err == nil; i++ {
			err = all.add(pictures[i], block[i])
		}
		if err != nil {
			return Set{}, err
		}
	}
	return all, nil
}

// add turns the whole set to colour at its first colour image.
func (s *Set) add(one Set, name string) (err error) {
	if s.Len() == 0 {
		s.Size = one.Size
	}
	if one.Height != s.Height || one.Width != s.Width {
		return fmt.Errorf("%s is %d×%d, but %s is %d×%d; all images must have one size",
			one.Source, one.Width, one.Height, s.Names[0], s.Width, s.Height)
	}
	size := Size{s.Height, s.Width, max(s.Channels, one.Channels)}
	if (s.Len()+1)*size.Values() > MaxTotal {
		return fmt.Errorf("%s is past the limit of %d values", s.Source, MaxTotal)
	}
	if *s, err = s.As(size); err == nil {
		one, err = one.As(size)
	}
	s.Pixels, s.Names = append(s.Pixels, one.Pixels...), append(s.Names, name)
	return err
}

func readPicture(path string) (Set, error) {
	file, err := os.Open(path)
	if err != nil {
		return Set{}, err
	}
	defer file.Close()
	s, err := decodePicture(file)
	if err == nil {
		err = s.Size.Validate()
	}
	if err != nil {
		return Set{}, fmt.Errorf("%s: %w", path, err)
	}
	s.Source, s.Names = path, []string{filepath.Base(path)}
	return s, nil
}

// decodePicture lays the picture over white, as a viewer does. It is grey if every pixel is.
func decodePicture(from io.Reader) (Set, error) {
	var seen bytes.Buffer
	config, _, err := image.DecodeConfig(io.TeeReader(from, &seen))
	if err != nil {
		return Set{}, fmt.Errorf("not a sound PNG or JPEG image (%w)", err)
	}
	size := Size{config.Height, config.Width, 1}
	if err := size.Validate(); err != nil {
		return Set{}, err
	}
	picture, _, err := image.Decode(io.MultiReader(&seen, from))
	if err != nil {
		return Set{}, fmt.Errorf("not a sound PNG or JPEG image (%w)", err)
	}
	flat := image.NewRGBA(picture.Bounds())
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, picture, flat.Rect.Min, draw.Over)
	for p := range slices.Chunk(flat.Pix, 4) {
		if p[0] != p[1] || p[1] != p[2] {
			size.Channels = 3
		}
	}
	s := New(size, 1)
	for i := range s.Pixels {
		s.Pixels[i] = float32(flat.Pix[i/size.Channels*4+i%size.Channels]) / 255
	}
	return s, nil
}
