package images_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// levels are two images of 2 rows by 3 columns.
var levels = []uint8{0, 51, 102, 153, 204, 255, 255, 0, 0, 0, 51, 0}

func idx(values []uint8, dims ...uint32) []byte {
	file, _ := binary.Append([]byte{0, 0, 8, byte(len(dims))}, binary.BigEndian, dims)
	return append(file, values...)
}

func npy(kind, fortran, shape string, order binary.ByteOrder, values any) []byte {
	file, _ := binary.Append(fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n",
		"{'descr': '"+kind+"', 'fortran_order': "+fortran+", 'shape': ("+shape+"), }"), order, values)
	return file
}

func packed(content []byte) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write(content) // A buffer takes everything.
	w.Close()
	return file.Bytes()
}

func TestEveryFormOfAnArrayGivesTheSameImages(t *testing.T) {
	want := images.New(images.Size{Height: 2, Width: 3, Channels: 1}, 2)
	wide, doubles, byColumn := make([]int64, 12), make([]float64, 12), make([]uint8, 12)
	for i, level := range levels {
		want.Pixels[i], wide[i], doubles[i] = float32(level)/255, int64(level), float64(level)/255
		byColumn[i/6+2*(i%6/3)+4*(i%3)] = level
	}
	var written bytes.Buffer
	vvtest.OK(t, want.WriteNPY(&written))
	for name, file := range map[string][]byte{
		"idx": idx(levels, 2, 2, 3), "gzip": packed(idx(levels, 2, 2, 3)), "ours": written.Bytes(),
		"bytes":           npy("|u1", "False", "2, 2, 3, 1", binary.LittleEndian, levels),
		"int64":           npy("<i8", "False", "2, 2, 3", binary.LittleEndian, wide),
		"big float64":     npy(">f8", "False", "2, 2, 3", binary.BigEndian, doubles),
		"Fortran's order": npy("|u1", "True", "2, 2, 3", binary.LittleEndian, byColumn),
	} {
		got := vvtest.Must(images.Read(bytes.NewReader(file), name))(t)
		if got.Size != want.Size || !slices.Equal(got.Pixels, want.Pixels) {
			t.Errorf("%s: %v %v", name, got.Size, got.Pixels)
		}
	}
}

func TestBadArraysNameTheirFileAndCause(t *testing.T) {
	sound := packed(idx(levels, 2, 2, 3))
	for want, file := range map[string][]byte{
		"cut short":                    idx(levels, 10_000, 28, 28),
		"holds more":                   idx(levels, 1, 2, 3),
		"past the limit":               idx(levels, 1<<31, 1<<31, 1<<31),
		"not an IDX":                   []byte("a,b\n1,2\n"),
		"shape [12] is not":            idx(levels, 12),
		"has 2 channels":               idx(levels, 2, 3, 1, 2),
		"checksum":                     append(slices.Clone(sound[:len(sound)-8]), 1, 2, 3, 4, 5, 6, 7, 8),
		"image 1, row 1, column 2: 17": npy("<f4", "False", "1, 1, 2", binary.LittleEndian, []float32{0, 17}),
		"300 is out of range":          npy("<i2", "False", "1, 1, 2", binary.LittleEndian, []int16{200, 300}),
		`type "c8"`:                    npy("<c8", "False", "1, 1, 1", binary.LittleEndian, []float32{0, 0}),
	} {
		_, err := images.Read(bytes.NewReader(file), "digits")
		vvtest.Fails(t, err, "digits", want)
	}
}

// fullDisk takes the header of a .npy file, and no more.
type fullDisk struct{}

func (fullDisk) Write(p []byte) (int, error) {
	if len(p) > 128 {
		return 0, errors.New("the disk is full")
	}
	return len(p), nil
}

func TestAFailedWriteOfTheValuesIsAnError(t *testing.T) {
	set := images.New(images.Size{Height: 64, Width: 64, Channels: 3}, 2)
	vvtest.Fails(t, set.WriteNPY(fullDisk{}), "disk is full")
}

func FuzzRead(f *testing.F) {
	f.Add(idx(levels, 2, 2, 3))
	f.Add(npy("|u1", "True", "2, 2, 3", binary.LittleEndian, levels))
	f.Fuzz(func(t *testing.T, file []byte) {
		if set, err := images.Read(bytes.NewReader(file), "fuzz"); err == nil && set.Len() == 0 {
			t.Error("an empty set was read")
		}
	})
}

func writePicture(t *testing.T, path string, side int, c color.Color) {
	t.Helper()
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	for p := range side * side {
		picture.Set(p%side, p/side, c)
	}
	var file bytes.Buffer
	if filepath.Ext(path) == ".png" {
		vvtest.OK(t, png.Encode(&file, picture))
	} else {
		vvtest.OK(t, jpeg.Encode(&file, picture, nil))
	}
	vvtest.OK(t, os.MkdirAll(filepath.Dir(path), 0o777))
	vvtest.OK(t, os.WriteFile(path, file.Bytes(), 0o666))
}

func TestFolders(t *testing.T) {
	folder := t.TempDir()
	_, err := images.ReadPath(folder)
	vvtest.Fails(t, err, folder, "no PNG or JPEG")

	writePicture(t, filepath.Join(folder, "a.png"), 8, color.Transparent)
	writePicture(t, filepath.Join(folder, "b", "c.JPG"), 8, color.Gray{Y: 51})
	vvtest.OK(t, os.WriteFile(filepath.Join(folder, "._a.png"), []byte("a Mac's own"), 0o666))
	grey := vvtest.Must(images.ReadPath(folder))(t)
	named := slices.Equal(grey.Names, []string{"a.png", "b/c.JPG"})
	if grey.Channels != 1 || !named || grey.At(0)[0] != 1 || grey.At(1)[0] != 0.2 {
		t.Errorf("%v %v %v", grey.Size, grey.Names, grey.Pixels)
	}

	writePicture(t, filepath.Join(folder, "d.png"), 8, color.RGBA{R: 255, A: 255})
	colour := vvtest.Must(images.ReadPath(folder))(t)
	if [3]float32(colour.At(1)) != [3]float32{0.2, 0.2, 0.2} || [3]float32(colour.At(2)) != [3]float32{1, 0, 0} {
		t.Errorf("%v %v", colour.Size, colour.Pixels)
	}

	last := filepath.Join(folder, "e.png")
	writePicture(t, last, 9, color.White)
	_, err = images.ReadPath(folder)
	vvtest.Fails(t, err, "e.png is 9×9", "a.png is 8×8")
	writePicture(t, last, 300, color.White)
	_, err = images.ReadPath(folder)
	vvtest.Fails(t, err, "e.png", "scale it down")
	writePicture(t, last, 8, color.White)
	vvtest.OK(t, os.Truncate(last, 50))
	_, err = images.ReadPath(folder)
	vvtest.Fails(t, err, "e.png", "not a sound")
}
