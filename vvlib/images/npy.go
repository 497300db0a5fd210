package images

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"
)

// Only the writer is GoMLX's. The Go readers of this format size their buffers by its header,
// and panic on a damaged one.

const npyMagic = "\x93NUMPY"

var (
	npyType  = regexp.MustCompile(`'descr':\s*'([<>|])(\w+)'`)
	npyShape = regexp.MustCompile(`'shape':\s*\(([\d,\s]*)\)`)
	npyOrder = regexp.MustCompile(`'fortran_order':\s*True`)
)

func readNPYHeader(r io.Reader) (header, error) {
	start := make([]byte, len(npyMagic)+4) // Then the version, and the low bytes of the header's length.
	if _, err := io.ReadFull(r, start); err != nil {
		return header{}, errCutShort
	}
	length := int(binary.LittleEndian.Uint16(start[len(npyMagic)+2:]))
	if start[len(npyMagic)] > 1 {
		length += 2 // The high bytes, which are 0 for any array of numbers.
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return header{}, errCutShort
	}
	kind, shape := npyType.FindSubmatch(text), npyShape.FindSubmatch(text)
	if kind == nil || shape == nil {
		return header{}, errors.New("the file is damaged, or is not a plain array of numbers")
	}
	h := header{kind: string(kind[2]), order: binary.LittleEndian, fortran: npyOrder.Match(text)}
	if kind[1][0] == '>' {
		h.order = binary.BigEndian
	}
	for field := range strings.FieldsSeq(strings.ReplaceAll(string(shape[1]), ",", " ")) {
		d, _ := strconv.Atoi(field) // One that overflows becomes the largest int, which is past the limit.
		h.dims = append(h.dims, d)
	}
	return h, nil
}

// WriteNPY writes the set as float32 [images, height, width], with a last axis of 3 if it is in colour.
func (s Set) WriteNPY(to io.Writer) error {
	dims := []int{s.Len(), s.Height, s.Width}
	if s.Channels > 1 {
		dims = append(dims, s.Channels)
	}
	// GoMLX drops an error in writing the values. The buffer keeps it for Flush.
	buffered := bufio.NewWriter(to)
	if err := numpy.ToNpyWriter(tensors.FromFlatDataAndDimensions(s.Pixels, dims...), buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
