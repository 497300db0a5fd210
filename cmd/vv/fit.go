package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/train"
)

func fitCommand() *cobra.Command {
	var options vvlib.Options
	var out string
	cmd := &cobra.Command{
		Use:   "fit TABLE --target COL[,COL] -o MODEL",
		Short: "Fit a model to a table",
		Args:  arguments("a table"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOutput(out, args...); err != nil {
				return err
			}
			t, err := readTable(cmd, args[0])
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
			status.note("%s predicts %q from %s", model.Method(), model.Targets(), describeInputs(model.Inputs()))
			status.note("%s", model.Training())
			return model.SaveFile(out)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Targets, "target", nil, "columns to predict, by name, or by number from 1 where there is no header")
	flags.StringVarP(&out, "out", "o", "", "file for the model")
	flags.StringVar(&options.Method, "method", vvlib.DefaultMethod, "one of "+strings.Join(vvlib.Methods(), ", "))
	flags.Uint64Var(&options.Seed, "seed", 0, "random seed")
	flags.StringSliceVar(&options.Ignore, "ignore", nil, "columns that are not inputs")
	flags.StringVar(&options.Weight, "weight", "", "column of row weights")
	flags.IntVar(&options.Steps, "steps", 0, "most training steps (default the paper's)")
	flags.Float64Var(&options.Rate, "rate", 0, "learning rate (default the paper's)")
	require(cmd, "target", "out")
	return cmd
}

func describeInputs(names []string) string {
	const mostShown = 12
	if len(names) > mostShown {
		return fmt.Sprintf("%q and %d more", names[:mostShown], len(names)-mostShown)
	}
	return fmt.Sprintf("%q", names)
}
