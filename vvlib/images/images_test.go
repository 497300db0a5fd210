package images_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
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
		"has 2 channels":               idx(levels, 3, 2, 1, 2),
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

// FuzzRead tries each file as an array and as a picture.
func FuzzRead(f *testing.F) {
	f.Add(idx(levels, 2, 2, 3))
	f.Add(packed(idx(levels, 1, 3, 2, 2)))
	f.Add(npy("|u1", "True", "2, 2, 3", binary.LittleEndian, levels))
	f.Add(turnedJPEG(f, 6))
	var deep bytes.Buffer
	vvtest.OK(f, png.Encode(&deep, image.NewGray16(image.Rect(0, 0, 3, 2))))
	f.Add(deep.Bytes())
	f.Fuzz(func(t *testing.T, file []byte) {
		if set, err := images.Read(bytes.NewReader(file), "fuzz"); err == nil && set.Len() == 0 {
			t.Error("an empty set was read")
		}
		if set, err := images.ReadPicture(bytes.NewReader(file)); err == nil {
			vvtest.OK(t, set.Validate())
		}
	})
}

func TestChannelsMayComeFirst(t *testing.T) {
	file := npy("|u1", "False", "1, 3, 2, 2", binary.LittleEndian, levels)
	got := vvtest.Must(images.Read(bytes.NewReader(file), "torch"))(t)
	want := []float32{0, 0.8, 0, 0.2, 1, 0, 0.4, 1, 0.2, 0.6, 0, 0}
	if got.Size != (images.Size{Height: 2, Width: 2, Channels: 3}) || !slices.Equal(got.Pixels, want) {
		t.Errorf("%v %v", got.Size, got.Pixels)
	}
}

func TestSixteenBitsAreKept(t *testing.T) {
	deep := []uint16{0, 8, 200, 40_000}
	picture := image.NewGray16(image.Rect(0, 0, 2, 2))
	vvtest.Must(binary.Encode(picture.Pix, binary.BigEndian, deep))(t)
	var file bytes.Buffer
	vvtest.OK(t, png.Encode(&file, picture))
	fromPNG := vvtest.Must(images.ReadPicture(bytes.NewReader(file.Bytes())))(t)
	array := npy("<u2", "False", "1, 2, 2", binary.LittleEndian, deep)
	fromNPY := vvtest.Must(images.Read(bytes.NewReader(array), "npy"))(t)
	want := []float32{0, 8. / 65535, 200. / 65535, 40_000. / 65535}
	if !slices.Equal(fromPNG.Pixels, want) || !slices.Equal(fromNPY.Pixels, want) {
		t.Errorf("the picture has %v, and the array %v", fromPNG.Pixels, fromNPY.Pixels)
	}
}

// turnedJPEG stores 24×16 black pixels with a white square at the top left, and an EXIF orientation.
func turnedJPEG(t testing.TB, orientation byte) []byte {
	picture := image.NewGray(image.Rect(0, 0, 24, 16))
	draw.Draw(picture, image.Rect(0, 0, 8, 8), image.White, image.Point{}, draw.Src)
	var file bytes.Buffer
	vvtest.OK(t, jpeg.Encode(&file, picture, nil))
	exif := []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01")
	exif = append(exif, 0, orientation, 0, 0, 0, 0, 0, 0)
	return slices.Insert(file.Bytes(), 2, exif...)
}

func TestPicturesAreTurnedAsTheirEXIFSays(t *testing.T) {
	// By the standard's words for each value: 6 is "the 0th row is the right-hand side, and the 0th column the top".
	for orientation, want := range map[byte]string{
		1: "24 wide, top left", 2: "24 wide, top right", 3: "24 wide, bottom right", 4: "24 wide, bottom left",
		5: "16 wide, top left", 6: "16 wide, top right", 7: "16 wide, bottom right", 8: "16 wide, bottom left",
	} {
		s := vvtest.Must(images.ReadPicture(bytes.NewReader(turnedJPEG(t, orientation))))(t)
		got := fmt.Sprint(s.Width, " wide, ")
		last := len(s.Pixels) - 1
		corners := map[string]int{
			"top left": 0, "top right": s.Width - 1, "bottom left": last + 1 - s.Width, "bottom right": last,
		}
		for corner, p := range corners {
			if s.Pixels[p] > 0.5 {
				got += corner
			}
		}
		if got != want {
			t.Errorf("orientation %d gave %q", orientation, got)
		}
	}
}

func TestASubsetNamesImagesByTheirPlaceInTheFile(t *testing.T) {
	part := images.New(images.Size{Height: 1, Width: 1, Channels: 1}, 9).Subset([]int{8, 6, 4}).Subset([]int{1})
	part.Pixels[0] = 2
	vvtest.Fails(t, part.Validate(), "image 7,")
}

func TestMixedAndLargePicturesAreResizedAsTheyAreRead(t *testing.T) {
	folder := t.TempDir()
	for name, side := range map[string]int{"a.png": 4, "b.png": 300, "c.png": 300, "d.png": 8} {
		writePicture(t, filepath.Join(folder, name), side, color.RGBA{R: 255, B: 51, A: 255})
	}
	got := vvtest.Must(images.ReadPathAt(t.Context(), folder, func(typical images.Size) images.Size {
		if typical != (images.Size{Height: 300, Width: 300, Channels: 3}) {
			t.Errorf("the typical size is %v", typical)
		}
		return images.Size{Height: 8, Width: 8}
	}))(t)
	if got.Len() != 4 || got.Shrunk != 3 || got.Values() != 8*8*3 || [3]float32(got.At(1)) != [3]float32{1, 0, 0.2} {
		t.Errorf("%d images of %v, %d resized, with %v", got.Len(), got.Size, got.Shrunk, got.At(1)[:3])
	}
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
