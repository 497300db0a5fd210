// Package atomicfile replaces files whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path what write produces. If anything fails, a file already at
// path stays as it was.
func Write(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is not a regular file", path)
		}
		mode = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return named(path, err)
	}
	defer os.Remove(temporary)
	defer file.Close()

	buffered := bufio.NewWriter(file)
	for _, step := range []func() error{
		func() error { return write(buffered) }, buffered.Flush, file.Sync, file.Close,
		func() error { return os.Rename(temporary, path) },
	} {
		if err := step(); err != nil {
			return named(path, err)
		}
	}
	return nil
}

// WriteBytes is Write for content in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// MkdirAll makes a folder for such files, and any folders above it.
func MkdirAll(path string) error { return os.MkdirAll(path, 0o777) }

// named speaks of the user's file rather than the temporary one.
func named(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}
