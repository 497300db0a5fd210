package main

import (
	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/table"
)

func explainCommand() *cobra.Command {
	var options vvlib.ExplainOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain MODEL TABLE",
		Short: "Write what each input adds to each row's mean and standard deviation, as CSV",
		Args:  arguments("a model", "a table"),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		model, err := vvlib.LoadFile(args[0])
		if err != nil {
			return err
		}
		status := newStatus(cmd)
		defer status.clear()
		options.Surprised = status.surprised
		options.Progress = func(rows int) { status.show("%d rows explained", rows) }
		if !model.Info().Profiled {
			status.note("note: the model keeps no summary of its training rows, so the table's first rows stand in for them")
		}
		if !asJSON {
			return streamTable(cmd, model, args[1], func(rows *table.Reader) error {
				return model.WriteExplanations(cmd.Context(), cmd.OutOrStdout(), rows, options)
			})
		}
		t, err := readTableFor(cmd, model, args[1])
		if err != nil {
			return err
		}
		explanations, err := model.Explain(cmd.Context(), t, options)
		if err != nil {
			return err
		}
		status.clear()
		return writeResult(cmd, map[string]any{"targets": explanations}, asJSON)
	}
	keepFlag(cmd, &options.Keep)
	cmd.Flags().BoolVar(&asJSON, "json", false, "write one JSON object, with each input's overall importance")
	cmd.Flags().IntVar(&options.Background, "background", 0,
		"typical rows to compare with, up to 256; more are slower and more exact (default 160 over the inputs)")
	cmd.MarkFlagsMutuallyExclusive("keep", "json")
	tableFlags(cmd)
	return cmd
}
