package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib/table"
)

// checkOutput fails before the work if path cannot be written, or is one of the inputs.
func checkOutput(path string, inputs ...string) error {
	if path == "" {
		return errors.New("the output has no name")
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return tryWriting(path, filepath.Dir(path))
	case err != nil:
		return cannotWrite(path, err)
	case existing.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", path)
	case !existing.Mode().IsRegular():
		return fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	for _, input := range inputs {
		if err := checkNotInput(path, target, existing, input); err != nil {
			return err
		}
	}
	// A file that its owner has protected stays, though its folder would let it be replaced.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	file.Close()
	return tryWriting(path, filepath.Dir(target))
}

// checkNotInput compares an input with an output that exists. target is the output with its links resolved.
func checkNotInput(path, target string, output os.FileInfo, input string) error {
	info, err := os.Stat(input)
	if input == standardInput {
		info, err = os.Stdin.Stat()
		input = "on standard input"
	}
	switch {
	case err != nil:
		return nil // It is for the reader to report.
	case os.SameFile(output, info), info.IsDir() && isPictureIn(info, target):
		return fmt.Errorf("writing %s would overwrite the input %s", path, input)
	case info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 && holdsTable(path):
		return fmt.Errorf("writing %s would overwrite a table, which may be the input that is piped in; "+
			"choose another name, or remove it first", path)
	}
	return nil
}

func isPictureIn(folder os.FileInfo, path string) bool {
	path, err := filepath.Abs(path)
	if err != nil || !slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(path))) {
		return false
	}
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

// holdsTable reports a file with at least two rows and columns. Windows-1252 reads nearly any bytes as text.
func holdsTable(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	rows, err := table.Options{Encoding: "windows-1252", Header: "no"}.NewReader(file, path)
	if err != nil {
		return false
	}
	first, err := rows.Next(2)
	return err == nil && first.Len() == 2 && rows.Width() > 1
}

// tryWriting makes a file in a folder and removes it, since permissions alone do not show a disk that is read-only.
func tryWriting(path, folder string) error {
	probe, err := os.CreateTemp(folder, ".*.tmp")
	if err != nil {
		return cannotWrite(path, err)
	}
	_, err = probe.WriteString("\n")
	if err := errors.Join(err, probe.Close(), os.Remove(probe.Name())); err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

func cannotWrite(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// checkOutputFolder is checkOutput for files in a folder that need not exist yet.
func checkOutputFolder(folder string, names, inputs []string) error {
	nearest := filepath.Clean(folder)
	existing, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		existing, err = os.Stat(nearest)
	}
	switch {
	case err != nil:
		return cannotWrite(folder, err)
	case !existing.IsDir():
		return fmt.Errorf("cannot write %s: it is not a folder", folder)
	case nearest != filepath.Clean(folder):
		return tryWriting(folder, nearest)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
			return fmt.Errorf("%s is the input; choose another folder for the output", folder)
		}
	}
	for _, name := range names {
		if err := checkOutput(filepath.Join(folder, name), inputs...); err != nil {
			return err
		}
	}
	return tryWriting(folder, folder)
}
