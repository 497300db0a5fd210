package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/table"
)

// withInput calls use with a file, or with standard input for "-". Reading
// fails once the command is interrupted.
func withInput(cmd *cobra.Command, path string, use func(from io.Reader, name string) error) error {
	from := cmd.InOrStdin()
	if path == "-" {
		path = "standard input"
	} else {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		from = file
	}
	// A read from a terminal or a pipe cannot be canceled, but one from this pipe can.
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(cmd.Context(), func() { writer.CloseWithError(context.Cause(cmd.Context())) })()
	go func() {
		_, err := io.Copy(writer, from)
		writer.CloseWithError(err)
	}()
	return use(reader, path)
}

// tableFlags adds the flags that say how to read a table.
func tableFlags(*cobra.Command) {}

// readTable reads a whole table to fit to.
func readTable(cmd *cobra.Command, path string) (t *table.Table, err error) {
	err = withInput(cmd, path, func(from io.Reader, name string) error {
		t, err = table.Read(from, name)
		return err
	})
	return t, err
}

// readTableFor reads a whole table that has a model's columns.
func readTableFor(cmd *cobra.Command, _ *vvlib.Model, path string) (*table.Table, error) {
	return readTable(cmd, path)
}

// streamTable calls use with a reader of a table that has a model's columns.
func streamTable(cmd *cobra.Command, _ *vvlib.Model, path string, use func(*table.Reader) error) error { //nolint:unused
	return withInput(cmd, path, func(from io.Reader, name string) error {
		rows, err := table.Options{}.NewReader(from, name)
		if err != nil {
			return err
		}
		return use(rows)
	})
}

func modelAndTable(cmd *cobra.Command, args []string) (*vvlib.Model, *table.Table, error) {
	model, err := vvlib.LoadFile(args[0])
	if err != nil {
		return nil, nil, err
	}
	t, err := readTableFor(cmd, model, args[1])
	return model, t, err
}

// checkOutput fails before the work if path is one of the inputs or has no folder to go in.
func checkOutput(path string, inputs ...string) error {
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	if existing, err := os.Stat(path); err == nil {
		if existing.IsDir() {
			return fmt.Errorf("cannot write %s: it is a folder", path)
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return fmt.Errorf("writing %s would overwrite the input %s", path, input)
			}
		}
	}
	return nil
}

// checkOutputFolder is checkOutput for files in a folder that need not exist yet.
func checkOutputFolder(folder string, names, inputs []string) error {
	existing, err := os.Stat(folder)
	if err != nil {
		return nil //nolint:nilerr // There is nothing to overwrite.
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
	return nil
}
