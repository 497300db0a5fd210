package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/table"
)

// standardInput stands for it where a path is expected.
const standardInput = "-"

// tableFlags adds the flags that say how to read a table.
func tableFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("encoding", "", "`name` of a text file's encoding, such as windows-1252 (default UTF-8)")
	flags.String("sheet", "", "`name` of a workbook's sheet (default the first visible one that holds a table)")
	flags.String("header", "", "`yes|no`: whether the first row names the columns (default worked out from the rows)")
}

// withTableFlags adds to options what the flags of tableFlags say.
func withTableFlags(cmd *cobra.Command, options table.Options) table.Options {
	given := func(name string) string {
		value, _ := cmd.Flags().GetString(name) // A command without the flag has the default.
		return value
	}
	options.Encoding, options.Sheet, options.Header = given("encoding"), given("sheet"), given("header")
	return options
}

// readTable reads a whole table to fit to.
func readTable(cmd *cobra.Command, path string) (*table.Table, error) {
	return readTableWith(cmd, table.Options{}, path)
}

// readTableFor reads a whole table that has a model's columns.
func readTableFor(cmd *cobra.Command, model *vvlib.Model, path string) (*table.Table, error) {
	return readTableWith(cmd, model.TableOptions(), path)
}

func readTableWith(cmd *cobra.Command, options table.Options, path string) (t *table.Table, err error) {
	err = withInput(cmd, path, func(from io.Reader, name string) error {
		t, err = withTableFlags(cmd, options).Read(from, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	showNotes(cmd, t.Notes)
	return t, nil
}

// streamTable calls use with a reader of a table that has a model's columns.
func streamTable(cmd *cobra.Command, model *vvlib.Model, path string, use func(*table.Reader) error) error {
	return withInput(cmd, path, func(from io.Reader, name string) error {
		rows, err := withTableFlags(cmd, model.TableOptions()).NewReader(from, name)
		if err != nil {
			return err
		}
		defer func() { showNotes(cmd, rows.Notes()) }()
		return use(rows)
	})
}

func showNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		newStatus(cmd).note("note: %s", note)
	}
}

func modelAndTable(cmd *cobra.Command, args []string) (*vvlib.Model, *table.Table, error) {
	model, err := vvlib.LoadFile(args[0])
	if err != nil {
		return nil, nil, err
	}
	t, err := readTableFor(cmd, model, args[1])
	return model, t, err
}

// withInput calls use with a file or with standard input. Reading fails once the command is interrupted.
func withInput(cmd *cobra.Command, path string, use func(from io.Reader, name string) error) error {
	ctx, from, name := cmd.Context(), cmd.InOrStdin(), "standard input"
	if path != standardInput {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		from, name = file, path
	}
	if info := regularFile(from); info != nil {
		if out := regularFile(cmd.OutOrStdout()); out != nil && os.SameFile(info, out) {
			return fmt.Errorf("%s is both the input and the output", name)
		}
		if file, ok := from.(*os.File); ok {
			return use(cancelableFile{file, ctx}, name)
		}
	}
	// A read from a terminal or a pipe cannot be canceled, but one from this pipe can.
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })()
	go func() {
		_, err := io.Copy(writer, from)
		writer.CloseWithError(err)
	}()
	return use(reader, name)
}

// regularFile describes a stream that is a regular file, and is nil for any other.
func regularFile(stream any) os.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

// cancelableFile keeps the random access that a workbook or a Parquet file needs in order to stream.
type cancelableFile struct {
	file *os.File
	ctx  context.Context
}

func (f cancelableFile) Read(p []byte) (int, error) {
	if err := context.Cause(f.ctx); err != nil {
		return 0, err
	}
	return f.file.Read(p)
}

func (f cancelableFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := context.Cause(f.ctx); err != nil {
		return 0, err
	}
	return f.file.ReadAt(p, offset)
}

func (f cancelableFile) Seek(offset int64, whence int) (int64, error) {
	return f.file.Seek(offset, whence)
}
