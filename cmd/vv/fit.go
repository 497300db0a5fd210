package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

func fitCommand() *cobra.Command {
	var options vvlib.Options
	var out string
	var everyColumn bool
	cmd := &cobra.Command{
		Use:   "fit TABLE --target COL[,COL] -o MODEL",
		Short: "Fit a model to a table",
		Args:  arguments("a table"),
	}
	read := fitFlags(cmd, &options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkOutput(out, args[0], cmd.Flag("held-out").Value.String()); err != nil {
			return err
		}
		t, err := read(args[0])
		if err != nil {
			return err
		}
		status := newStatus(cmd)
		defer status.clear()
		status.show("looking at %d rows of %d columns", t.Len(), len(t.Columns))
		options.Progress = func(p train.Progress) { status.show("step %d of at most %d", p.Step, p.Steps) }
		model, err := vvlib.Fit(cmd.Context(), t, options)
		if err != nil {
			return err
		}
		readings := describeReadings(model.Readings(), everyColumn)
		status.note("%s predicts %q from these columns:\n%s%s", model.Method(), model.Targets(), readings, model.Training())
		return model.SaveFile(out)
	}
	flags := cmd.Flags()
	flags.StringVarP(&out, "out", "o", "", "file for the model")
	flags.StringVar(&options.Method, "method", vvlib.DefaultMethod, "one of "+strings.Join(vvlib.Methods(), ", "))
	flags.StringSliceVar(&options.Kinds, "kind", nil,
		"where each target lives: real, positive, count, grade, share or LOW..HIGH (default found from the rows)")
	flags.BoolVar(&everyColumn, "list-columns", false, "name every column in the summary")
	require(cmd, "out")
	return cmd
}

// fitFlags adds those that fit and compare share. read loads the table, and the held-out one into options.
func fitFlags(cmd *cobra.Command, options *vvlib.Options) (read func(path string) (*table.Table, error)) {
	tableFlags(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Targets, "target", nil,
		"columns to predict, by name, or by number from 1 where there is no header")
	flags.Uint64Var(&options.Seed, "seed", 0, "random seed")
	flags.StringSliceVar(&options.Ignore, "ignore", nil, "columns that are not inputs")
	flags.StringSliceVar(&options.Categories, "category", nil, "columns of codes, such as postcodes, that are categories")
	flags.StringVar(&options.Weight, "weight", "", "column of row weights")
	flags.StringVar(&options.Group, "group", "", "column whose groups are held out whole or, with --time, are series")
	flags.StringVar(&options.Time, "time", "", "column of dates or numbers along which to forecast")
	heldOut := flags.String("held-out", "", "hold out this `table` instead of any rows")
	flags.IntVar(&options.Steps, "steps", 0, "most training steps of a network (default the method's)")
	flags.Float64Var(&options.Rate, "rate", 0, "learning rate (default the method's)")
	require(cmd, "target")
	return func(path string) (t *table.Table, err error) {
		if *heldOut != "" {
			options.HeldOut, err = readTable(cmd, *heldOut)
			if err != nil {
				return nil, err
			}
		}
		return readTable(cmd, path)
	}
}

// describeReadings has a line for each way that columns were read.
func describeReadings(readings []vvlib.Reading, everyColumn bool) string {
	const mostShown = 12
	var ways []string
	columns := map[string][]string{}
	for _, r := range readings {
		if columns[r.As] == nil {
			ways = append(ways, r.As)
		}
		columns[r.As] = append(columns[r.As], r.Column)
	}
	var text strings.Builder
	for _, way := range ways {
		names := columns[way]
		if len(names) > mostShown && !everyColumn {
			fmt.Fprintf(&text, "  %q and %d more (see --list-columns): %s\n", names[:mostShown], len(names)-mostShown, way)
		} else {
			fmt.Fprintf(&text, "  %q: %s\n", names, way)
		}
	}
	return text.String()
}
