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

// Write gives path what write produces. If anything fails, a file already at path stays as it
// was. The new file has the old one's permissions and group, so whoever could read that one still can.
func Write(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666) // Less the umask.
	old, err := os.Stat(path)
	replaces := err == nil
	if replaces {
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
	if replaces {
		// Both fail where the system has no such thing, or this user is not in the group. The content matters more.
		_ = file.Chown(-1, groupOf(old))
		_ = file.Chmod(mode)
	}
	if err := fill(file, write); err != nil {
		return named(path, err)
	}
	return named(path, os.Rename(temporary, path))
}

// fill writes a file through to the disk, and closes it.
func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriter(file)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// WriteBytes is Write for content in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// MkdirAll makes a folder and any above it. Inside a folder that others may write to, they may write to
// the new one too, unless the umask hides it from them, or the outer one is sticky, as /tmp is.
func MkdirAll(path string) error {
	path = filepath.Clean(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	parent := filepath.Dir(path)
	if parent != path {
		if err := MkdirAll(parent); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(path, 0o777); err != nil { // Unlike Mkdir, it allows for another process being first.
		return err
	}
	outer, outerErr := os.Stat(parent)
	made, madeErr := os.Stat(path)
	if err := errors.Join(outerErr, madeErr); err != nil || outer.Mode()&fs.ModeSticky != 0 {
		return err
	}
	const othersRead, othersWrite = 0o044, 0o022 // For the group and for everyone.
	mayWrite := outer.Mode() & othersWrite & ((made.Mode() & othersRead) >> 1)
	if made.Mode()&mayWrite != mayWrite {
		// As in Write, the folder is of use without these.
		_ = os.Chown(path, -1, groupOf(outer))
		_ = os.Chmod(path, made.Mode()|mayWrite)
	}
	return nil
}

// named speaks of the user's file rather than the temporary one.
func named(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		if errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("cannot replace %s: %w; in a sticky folder only its owner can", path, failure.Err)
		}
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}
