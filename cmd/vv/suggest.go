package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func suggestCommand() *cobra.Command {
	var n int
	cmd := &cobra.Command{
		Use:   "suggest MODEL TABLE",
		Short: "Choose the rows whose targets are most worth measuring next",
		Args:  arguments("a model", "a table"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, t, err := modelAndTable(cmd, args)
			if err != nil {
				return err
			}
			rows, err := model.SuggestContext(cmd.Context(), t, min(n, t.Len()))
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "rank,row")
			for i := 0; err == nil && i < len(rows); i++ {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d,%d\n", i+1, t.Line(rows[i]))
			}
			return err
		},
	}
	cmd.Flags().IntVarP(&n, "count", "n", 10, "number of rows")
	tableFlags(cmd)
	return cmd
}
