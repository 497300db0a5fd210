package images

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// ReadPath reads a folder of PNG or JPEG files, one such file, or an array in an IDX or .npy
// file, which may be gzipped. Pictures keep 16 bits if they have them, and are turned as their EXIF says.
//
// An array is [images, height, width], or that with an axis of 1 or 3 channels last or
// second, or [images, values] for flattened square images. Fractions run from 0 to 1, uint16
// from 0 to 65535 and other integers from 0 to 255. Integers that are all 0 and 1 are black and white.
func ReadPath(path string) (Set, error) { return ReadPathAt(context.Background(), path, nil) }

// ReadPathAt is ReadPath for images of mixed sizes, or too large to hold. choose is given a typical
// image's size, and returns the height and width that each is stretched to as it is read. nil changes none.
func ReadPathAt(ctx context.Context, path string, choose func(typical Size) Size) (Set, error) {
	file, err := os.Open(path)
	if err != nil {
		return Set{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		names, err := listPictures(path)
		if err != nil {
			return Set{}, err
		}
		return album{folder: path, names: names}.read(ctx, path, choose)
	}
	if isPicture(path) {
		return album{folder: filepath.Dir(path), names: []string{filepath.Base(path)}}.read(ctx, path, choose)
	}
	return readArraySet(file, path, choose)
}

// readArraySet reads the images of an array. Errors call it source.
func readArraySet(from io.Reader, source string, choose func(Size) Size) (Set, error) {
	a, err := readArray(from)
	if err != nil {
		return Set{}, fmt.Errorf("%s: %w", source, err)
	}
	a = a.withChannelsLast()
	size, err := a.imageSize()
	if err != nil {
		return Set{}, fmt.Errorf("%s: %w", source, err)
	}
	a.scaleIntegers()
	s := Set{Size: size, Source: source, Pixels: a.values}
	if choose == nil || size.Channels != 1 && size.Channels != 3 {
		return s, s.Validate()
	}
	if err := s.validateValues(); err != nil {
		return Set{}, err
	}
	chosen := choose(size)
	chosen.Channels = size.Channels
	if err := checkTotal(source, chosen, s.Len()); err != nil {
		return Set{}, err
	}
	if chosen != size {
		s = s.Resized(chosen)
		s.Shrunk = s.Len()
	}
	return s, nil
}

func readArray(from io.Reader) (array, error) {
	r := bufio.NewReader(from)
	begins := func(magic string) bool {
		start, _ := r.Peek(len(magic))
		return bytes.Equal(start, []byte(magic))
	}
	if begins("\x1f\x8b") {
		unpacked, err := gzip.NewReader(r)
		if err != nil {
			return array{}, err
		}
		r = bufio.NewReader(unpacked)
	}
	var h header
	var err error
	switch {
	case begins(npyMagic):
		h, err = readNPYHeader(r)
	case begins("\x00\x00"):
		h, err = readIDXHeader(r)
	default:
		err = errNotImages
	}
	if err != nil {
		return array{}, err
	}
	return h.readValues(r)
}
