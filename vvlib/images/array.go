package images

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes/float16"
)

var (
	errNotImages = errors.New("this is not an IDX file, a .npy file or a folder of PNG or JPEG images")
	errCutShort  = errors.New("the file is cut short")
)

// header is what IDX and NumPy files both say of their values.
type header struct {
	dims    []int
	kind    string // As NumPy writes it: u1, i4, f8 and so on.
	order   binary.ByteOrder
	fortran bool // The first axis varies fastest.
}

type array struct {
	header
	values []float32
}

var idxKinds = map[byte]string{8: "u1", 9: "i1", 11: "i2", 12: "i4", 13: "f4", 14: "f8"}

func readIDXHeader(r io.Reader) (header, error) {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return header{}, errCutShort
	}
	kind, rank := magic[2], magic[3]
	h := header{order: binary.BigEndian, kind: idxKinds[kind]}
	if h.kind == "" {
		return h, errNotImages
	}
	dims := make([]uint32, rank)
	if binary.Read(r, h.order, dims) != nil {
		return h, errCutShort
	}
	for _, d := range dims {
		h.dims = append(h.dims, int(d))
	}
	return h, nil
}

// decoder returns the bytes in a value and how to read one.
func (h header) decoder() (int, func([]byte) float32) {
	switch h.kind {
	case "u1", "b1":
		return 1, func(b []byte) float32 { return float32(b[0]) }
	case "i1":
		return 1, func(b []byte) float32 { return float32(int8(b[0])) }
	case "u2":
		return 2, func(b []byte) float32 { return float32(h.order.Uint16(b)) }
	case "f2":
		return 2, func(b []byte) float32 { return float16.Float16(h.order.Uint16(b)).Float32() }
	case "i2":
		return 2, func(b []byte) float32 { return float32(int16(h.order.Uint16(b))) }
	case "i4", "u4":
		return 4, func(b []byte) float32 { return float32(int32(h.order.Uint32(b))) }
	case "i8", "u8":
		return 8, func(b []byte) float32 { return float32(int64(h.order.Uint64(b))) }
	case "f4":
		return 4, func(b []byte) float32 { return math.Float32frombits(h.order.Uint32(b)) }
	case "f8":
		return 8, func(b []byte) float32 { return float32(math.Float64frombits(h.order.Uint64(b))) }
	}
	return 0, nil
}

// readValues takes memory as the values arrive, never on the header's word.
func (h header) readValues(r io.Reader) (array, error) {
	width, decode := h.decoder()
	if decode == nil {
		return array{}, fmt.Errorf("values of type %.20q are not read; save them as uint8 or float32", h.kind)
	}
	total := 1
	for _, d := range h.dims {
		if d < 1 || d > maxTotal/total {
			return array{}, fmt.Errorf("an array of shape %v is empty or past the limit of %d values", h.dims, maxTotal)
		}
		total *= d
	}
	const chunkValues = 1 << 16
	var chunks [][]float32
	raw := make([]byte, min(total, chunkValues)*width)
	for left := total; left > 0; left -= chunkValues {
		chunk := make([]float32, min(left, chunkValues))
		_, err := io.ReadFull(r, raw[:len(chunk)*width])
		if err != nil {
			return array{}, cutShort(err)
		}
		for i := range chunk {
			chunk[i] = decode(raw[i*width:])
		}
		chunks = append(chunks, chunk)
	}
	switch _, err := io.ReadFull(r, raw[:1]); { // This also makes gzip verify its checksum.
	case err == nil:
		return array{}, fmt.Errorf("the file holds more than its array of shape %v", h.dims)
	case !errors.Is(err, io.EOF):
		return array{}, cutShort(err)
	}
	a := array{h, slices.Concat(chunks...)}
	if h.fortran {
		a.values = reordered(a.values, h.fortranPlace)
	}
	return a, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

// reordered returns the values with that of place(i) at i.
func reordered(values []float32, place func(i int) int) []float32 {
	moved := make([]float32, len(values))
	for i := range moved {
		moved[i] = values[place(i)]
	}
	return moved
}

// fortranPlace is where a file in Fortran's order has the ith value in row-major order.
func (h header) fortranPlace(i int) int {
	place := 0
	for _, d := range slices.Backward(h.dims) {
		place, i = place*d+i%d, i/d
	}
	return place
}

// withChannelsLast turns PyTorch's [images, channels, height, width] into [images, height, width, channels].
func (a array) withChannelsLast() array {
	isChannels := func(d int) bool { return d == 1 || d == 3 }
	if len(a.dims) != 4 || !isChannels(a.dims[1]) || isChannels(a.dims[3]) {
		return a
	}
	images, channels, height, width := a.dims[0], a.dims[1], a.dims[2], a.dims[3]
	pixels := height * width
	a.dims = []int{images, height, width, channels}
	if channels > 1 {
		a.values = reordered(a.values, func(i int) int {
			image, pixel, channel := i/channels/pixels, i/channels%pixels, i%channels
			return (image*channels+channel)*pixels + pixel
		})
	}
	return a
}

func (a array) imageSize() (Size, error) {
	switch d := a.dims; len(d) {
	case 2:
		if side := int(math.Sqrt(float64(d[1]))); side*side == d[1] {
			return Size{side, side, 1}, nil
		}
	case 3:
		return Size{d[1], d[2], 1}, nil
	case 4:
		return Size{d[1], d[2], d[3]}, nil
	}
	const shapes = "[images, height, width] or [images, height, width, 3]"
	return Size{}, fmt.Errorf("an array of shape %v is not images; give it the shape %s", a.dims, shapes)
}

// scaleIntegers leaves a value that is out of range as it is, for the error to quote.
func (a array) scaleIntegers() {
	if a.kind[0] == 'f' || slices.Max(a.values) <= 1 {
		return
	}
	white := float32(math.MaxUint8)
	if a.kind == "u2" {
		white = math.MaxUint16
	}
	for i, v := range a.values {
		if 0 <= v && v <= white {
			a.values[i] = v / white
		}
	}
}
