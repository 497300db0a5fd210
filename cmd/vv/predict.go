package main

import (
	"errors"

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
			model, err := vvlib.LoadFile(args[0])
			if err != nil {
				return err
			}
			output.Surprised = newStatus(cmd).surprised
			return streamTable(cmd, model, args[1], func(rows *table.Reader) error {
				return model.WritePredictions(cmd.Context(), cmd.OutOrStdout(), rows, output)
			})
		},
	}
	outputFlags(cmd, &output)
	tableFlags(cmd)
	return cmd
}

// outputFlags adds those that predict and serve share.
func outputFlags(cmd *cobra.Command, output *vvlib.Output) {
	flags := cmd.Flags()
	keepFlag(cmd, &output.Keep)
	flags.Float64Var(&output.Level, "level", 0.9, "share of the distribution inside the interval")
	flags.Float64SliceVar(&output.Quantiles, "quantiles", nil, "quantiles to add, such as 0.1,0.5")
	flags.Float64SliceVar(&output.Above, "above", nil, "add the probability that the target is above each threshold")
	flags.IntVar(&output.Samples, "samples", 0, "number of random draws to add")
	flags.Uint64Var(&output.Seed, "seed", 0, "random seed of the draws")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if output.Level == 0 { // The library would take it for "unset".
			return errors.New("--level must lie between 0 and 1, as 0.9 does")
		}
		return nil
	}
}

func keepFlag(cmd *cobra.Command, keep *[]string) {
	cmd.Flags().StringSliceVar(keep, "keep", nil, "columns of the table to copy first, such as an id")
}

func (s *status) surprised(surprise vvlib.Surprise) { s.note("note: %s", surprise) }
