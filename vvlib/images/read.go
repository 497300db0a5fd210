package images

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
)

// ReadPath reads a folder of PNG or JPEG files, one such file, or an array in an
// IDX or .npy file, which may be gzipped.
//
// The array is [images, height, width], or that with a last axis of 1 or 3
// channels, or [images, values] for flattened square images. Integers run from 0
// to 255, or are all 0 and 1, and fractions run from 0 to 1.
func ReadPath(path string) (Set, error) {
	file, err := os.Open(path)
	if err != nil {
		return Set{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return readFolder(path)
	}
	if isPicture(path) {
		return readPicture(path)
	}
	return readArraySet(file, path)
}

// readArraySet reads the images of an array. Errors call it source.
func readArraySet(from io.Reader, source string) (Set, error) {
	a, err := readArray(from)
	if err != nil {
		return Set{}, fmt.Errorf("%s: %w", source, err)
	}
	size, err := a.imageSize()
	if err != nil {
		return Set{}, fmt.Errorf("%s: %w", source, err)
	}
	a.scaleIntegers()
	s := Set{Size: size, Source: source, Pixels: a.values}
	return s, s.Validate()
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
