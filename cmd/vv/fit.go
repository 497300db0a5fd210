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
		options.Progress = func(p train.Progress) { status.show("step %d of at most %d", p.Step, p.Steps) }
		model, err := vvlib.Fit(cmd.Context(), t, options)
		if err != nil {
			return err
		}
		status.note("%s predicts %q from these columns:\n%s%s", model.Method(), model.Targets(), describeReadings(model.Readings()), model.Training())
		return model.SaveFile(out)
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "file for the model")
	cmd.Flags().StringVar(&options.Method, "method", vvlib.DefaultMethod, "one of "+strings.Join(vvlib.Methods(), ", "))
	require(cmd, "out")
	return cmd
}

// fitFlags adds those that fit and compare share. read loads the table, and the held-out one into options.
func fitFlags(cmd *cobra.Command, options *vvlib.Options) (read func(path string) (*table.Table, error)) {
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Targets, "target", nil, "columns to predict, by name, or by number from 1 where there is no header")
	flags.Uint64Var(&options.Seed, "seed", 0, "random seed")
	flags.StringSliceVar(&options.Ignore, "ignore", nil, "columns that are not inputs")
	flags.StringVar(&options.Weight, "weight", "", "column of row weights")
	flags.StringVar(&options.Group, "group", "", "hold out whole groups, which this column names")
	flags.StringVar(&options.Time, "time", "", "hold out the latest rows by this column")
	heldOut := flags.String("held-out", "", "hold out this `table` instead of any rows")
	flags.IntVar(&options.Steps, "steps", 0, "most training steps of a network (default the method's)")
	flags.Float64Var(&options.Rate, "rate", 0, "learning rate (default the method's)")
	require(cmd, "target")
	return func(path string) (t *table.Table, err error) {
		if *heldOut != "" {
			if options.HeldOut, err = readTable(cmd, *heldOut); err != nil {
				return nil, err
			}
		}
		return readTable(cmd, path)
	}
}

// describeReadings has a line for each way that columns were read.
func describeReadings(readings []vvlib.Reading) (text string) {
	const mostShown = 12
	columns := map[string][]string{}
	for _, r := range readings {
		columns[r.As] = append(columns[r.As], r.Column)
	}
	for _, r := range readings {
		if names := columns[r.As]; len(names) > mostShown {
			text += fmt.Sprintf("  %q and %d more: %s\n", names[:mostShown], len(names)-mostShown, r.As)
		} else if names != nil {
			text += fmt.Sprintf("  %q: %s\n", names, r.As)
		}
		delete(columns, r.As)
	}
	return text
}
