package images

import "io"

// Read lets the tests read arrays from memory.
func Read(from io.Reader, source string) (Set, error) { return readArraySet(from, source, nil) }

// ReadPicture does the same for one picture, which must be small enough to keep as it is.
func ReadPicture(from io.ReadSeeker) (Set, error) {
	p, err := readPictureHeader(from)
	if err == nil {
		err = Size{p.stored.Height, p.stored.Width, 3}.Validate()
	}
	if err == nil {
		_, err = from.Seek(0, io.SeekStart)
	}
	if err != nil {
		return Set{}, err
	}
	return p.decode(from)
}
