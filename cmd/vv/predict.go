package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/table"
)

func predictCommand() *cobra.Command {
	var output vvlib.Output
	cmd := &cobra.Command{
		Use:   "predict MODEL TABLE",
		Short: "Write a mean, a standard deviation and an interval for each row, as CSV",
		Args:  arguments("a model", "a table"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if output.Level == 0 { // The library would take it for "unset".
				return errors.New("--level must lie between 0 and 1, as 0.9 does")
			}
			model, err := vvlib.LoadFile(args[0])
			if err != nil {
				return err
			}
			output.Surprised = func(s vvlib.Surprise) { newStatus(cmd).note("note: %s", s) }
			return withInput(cmd, args[1], func(from io.Reader, name string) error {
				rows, err := table.NewReader(from, name)
				if err != nil {
					return err
				}
				return model.WritePredictions(cmd.Context(), cmd.OutOrStdout(), rows, output)
			})
		},
	}
	flags := cmd.Flags()
	flags.Float64Var(&output.Level, "level", 0.9, "share of the distribution inside the interval")
	flags.Float64SliceVar(&output.Quantiles, "quantiles", nil, "quantiles to add, such as 0.1,0.5")
	flags.IntVar(&output.Samples, "samples", 0, "number of random draws to add")
	flags.Uint64Var(&output.Seed, "seed", 0, "random seed of the draws")
	return cmd
}
